#!lua flags=allow-oom
-- In format 1, BELFRY_START_PAUSED went through the queues one by one. Where that was cut short, this pauses everything.
return function(meta)
  if redis.call("TYPE", meta.key.pause).ok ~= "hash" then return end
  local kind, version, copied = unpack(redis.call("HMGET", meta.key.pause, "kind", "version", "copied"))
  if kind == "each" and copied ~= version then redis.call("HSET", meta.key.pause, "kind", "all") end
end
