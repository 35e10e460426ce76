#!lua flags=allow-oom
-- Gives a key a new name, and leaves a set under the old one. Scripts that read it there then fail on its type.
return function(slot)
  local key = slot.key
  local kind = redis.call("TYPE", key.old).ok
  if kind ~= "none" and kind ~= "set" and redis.call("EXISTS", key.new) == 0 then
    redis.call("RENAME", key.old, key.new)
  -- Otherwise a backup was restored under running services, and they wrote before they noticed.
  elseif kind == "zset" then
    local entries = redis.call("ZRANGE", key.old, 0, -1, "WITHSCORES")
    for at = 1, #entries, 2 do redis.call("ZADD", key.new, "LT", entries[at + 1], entries[at]) end
  elseif kind == "hash" then
    local entries = redis.call("HGETALL", key.old)
    for at = 1, #entries, 2 do
      if redis.call("HEXISTS", key.new, entries[at]) == 0 then redis.call("HSET", key.new, entries[at], entries[at + 1]) end
    end
  end
  -- Always a write, so that WAIT vouches for the move.
  redis.call("DEL", key.old)
  redis.call("SADD", key.old, "moved by a later format")
end
