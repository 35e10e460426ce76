local spread = {}

-- Gives a task its place in the queue's `spread`: an offset that depends only on `name`, or on its group if it has one.
function spread.place(shard, task, name)
  if not shard.settings.spreadMs then return end
  local group = string.match(name, "^(.-)\31")
  -- A task with a short life of its own must not expire in the window. In a group, keeping the order comes first.
  local windowMs = math.min(shard.settings.spreadMs, math.ceil((not group and task.expiresAfterMs or math.huge) / 2))
  task.dueAtMs = task.runAtMs + tonumber(string.sub(redis.sha1hex(group or name), 1, 12), 16) % windowMs
end

return spread
