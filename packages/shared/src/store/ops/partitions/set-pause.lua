#!lua flags=allow-oom
-- Decides the pause of everything, which the partitions then copy. An empty kind ends it. With a value of
-- BELFRY_START_PAUSED, it acts only if that is not the one that it remembers. With no kind it only raises the version.
return function(meta, input)
  local version, startValue = unpack(redis.call("HMGET", meta.key.pause_of_all, "version", "start_value"))
  version = tonumber(version) or 0
  if input.startValue == startValue or version >= (input.above or math.huge) then return false end
  if input.startValue then redis.call("HSET", meta.key.pause_of_all, "start_value", input.startValue) end
  if input.kind then redis.call("HSET", meta.key.pause_of_all, "kind", input.kind) end
  redis.call("HSET", meta.key.pause_of_all, "version", string.format("%.0f", math.max(meta.nowMs, version + 1, (input.above or 0) + 1)))
  return true
end
