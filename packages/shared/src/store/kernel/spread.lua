local spread = {}

-- A task's offset in the queue's `spread`, or in `mostMs` if that is shorter. It depends only on `name`, or on its group if it has one.
function spread.offsetMs(shard, task, name, mostMs)
  if not shard.settings.spreadMs then return 0 end
  local group = string.match(name, "^(.-)\31")
  -- A task with a short life of its own must not expire in the window. In a group, keeping the order comes first.
  local windowMs = math.min(shard.settings.spreadMs, math.ceil((not group and task.expiresAfterMs or math.huge) / 2), mostMs or math.huge)
  return tonumber(string.sub(redis.sha1hex(group or name), 1, 12), 16) % windowMs
end

function spread.place(shard, task, name) task.dueAtMs = task.runAtMs + spread.offsetMs(shard, task, name) end

return spread
