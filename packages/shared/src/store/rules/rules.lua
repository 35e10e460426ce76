-- The reasons for a task to wait, in the order in which they are asked. A rule is one file and one line here, and calls
-- no other rule. It has any of these functions:
--
--   hold(shard, request)        Why the whole queue waits, or nothing. Its tasks then stay where they are.
--   ask(tasks, task, request)   Nothing, for "go", or one of:
--                                 "time", waitsOn, atMs    it waits in `due` until then, and is asked about again
--                                 "line", waitsOn, name    it waits in that line, until the rule wakes it
--                                 "end", reason            it ends with no attempt
--                                 "anew"                   something has changed for it, and it is saved again
--                                 "stay"                   it is not for this caller
--   passes(shard, request)      From and up to which `runAt` it lets every task go that has only waited, and has no group,
--                               expiry or extension. Nil is no bound. A rule that asks and lacks this ends the fast path.
--   noteBegin(tasks, task, request)  An attempt begins.
--   noteChange(tasks, new, old) A task was saved. `old` is false for a new one, and `new` for one that was erased.
--   commit(tasks)               The script is about to write.
local RULES = {
  require("pause"),
  require("consumer"),
  require("limit"),
  require("after"),
  require("group"),
  require("time"),
  require("replaced"),
  require("expiry"),
  require("hours"),
  require("bundle"),
  require("priority"),
  require("host"),
}

local rules, byName = {}, {}

local function functionsNamed(name)
  if not byName[name] then
    byName[name] = {}
    for _, rule in ipairs(RULES) do byName[name][#byName[name] + 1] = rule[name] end
  end
  return byName[name]
end

local function firstAnswer(name, a, b, c)
  local functions = functionsNamed(name)
  for index = 1, #functions do
    local answer, waitsOn, detail = functions[index](a, b, c)
    if answer then return answer, waitsOn, detail end
  end
end

function rules.holdOf(shard, request) return (firstAnswer("hold", shard, request)) end

function rules.ask(tasks, task, request)
  if rules.holdOf(tasks.shard, request) then return "stay" end
  return firstAnswer("ask", tasks, task, request)
end

function rules.passing(shard, request)
  local isOpen = #functionsNamed("passes") == #functionsNamed("ask") and not rules.holdOf(shard, request)
  local fromMs, toMs = isOpen and 0 or math.huge, math.huge
  for _, passes in ipairs(functionsNamed("passes")) do
    local ruleFromMs, ruleToMs = passes(shard, request)
    fromMs, toMs = math.max(fromMs, ruleFromMs or 0), math.min(toMs, ruleToMs or math.huge)
  end
  return fromMs, toMs
end

function rules.tell(name, tasks, task, more)
  local functions = functionsNamed(name)
  for index = 1, #functions do functions[index](tasks, task, more) end
end

return rules
