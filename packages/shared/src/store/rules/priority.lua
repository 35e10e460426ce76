-- Priority is an order, which the kernel's sets, the workers' lanes and the limiter each keep. This is for a task that would
-- start past all of them, as its group's next. Its caller says how urgent the tasks are that it has waiting.
local priorities = require("priorities")

local priority = {}

function priority.ask(_, task, request)
  if request.waitingPriority and request.waitingPriority < priorities.of(task) then return "stay" end
end

function priority.passes() end

return priority
