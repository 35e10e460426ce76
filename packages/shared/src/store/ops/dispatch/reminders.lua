-- The worker that parked a line works through it. In case that worker is gone, the poller reminds the others of the line.
local EVERY_MS = 15000

local reminders = { AFTER_JOIN_MS = 2000 }

-- Up to twice the usual wait, so that shards which were parked together are not reminded of together.
function reminders.nextMs(shard)
  return shard.nowMs + EVERY_MS + tonumber(string.sub(redis.sha1hex(shard.key.lines), 1, 6), 16) % EVERY_MS
end

return reminders
