local shard = require("shard")

local spread = {}

-- Gives a task its place in the queue's `spread`: an offset that depends only on `name`.
function spread.place(task, name)
  if not shard.settings.spreadMs then return end
  -- A task with a short life of its own must not expire in the window.
  local windowMs = math.min(shard.settings.spreadMs, math.ceil((task.expiresAfterMs or math.huge) / 2))
  task.dueAtMs = task.runAtMs + tonumber(string.sub(redis.sha1hex(name), 1, 12), 16) % windowMs
end

return spread
