#!lua flags=allow-oom
-- Notes that a key is in use, and grants as many of the `wanted` as its rate has left. A period begins with its first use.
-- Stored are the time of the last use, the start of the period, and the count in it.
return function(meta, input)
  local key, nowMs = meta.key, meta.nowMs
  local fromMs, used = string.match(redis.call("HGET", key.key_uses, input.id) or "0 0 0", "(%d+) (%d+)$")
  fromMs, used = math.min(tonumber(fromMs), nowMs), tonumber(used)
  if input.wanted > 0 and (used == 0 or nowMs >= fromMs + input.perMs) then fromMs, used = nowMs, 0 end
  local granted = math.max(0, math.min(input.wanted, input.limit - used))
  if redis.call("HEXISTS", key.access_keys, input.id) == 1 then
    redis.call("HSET", key.key_uses, input.id, string.format("%.0f %.0f %.0f", nowMs, fromMs, used + granted))
  end
  return { granted = granted, leftMs = fromMs + input.perMs - nowMs }
end
