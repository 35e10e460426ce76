#!lua flags=allow-oom
-- Format 2 kept hosts' lines apart, and their tasks' records did not name them. This puts some of those tasks back in
-- `due`, from where workers park them again. Answers whether more may be left.
local MOST = 1000

return function(slot, input)
  local key = slot.key
  if redis.call("HEXISTS", key.parking, input.queue) == 0 then return false end
  local entries = redis.call("ZPOPMIN", key.parked, MOST)
  for at = 1, #entries, 2 do entries[at], entries[at + 1] = entries[at + 1], entries[at] end
  if #entries > 0 then return redis.call("ZADD", key.due, unpack(entries)) end
  redis.call("UNLINK", key.host_lines)
  redis.call("ZADD", key.timers, "LT", slot.nowMs, input.queue)
  redis.call("HDEL", key.parking, input.queue)
end
