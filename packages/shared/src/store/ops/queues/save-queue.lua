#!lua flags=allow-oom
-- Writes a queue's document, if it still has the version that the caller read (0 for none). Answers the new version.
return function(meta, input)
  local key, name = meta.key, input.name
  local stored = redis.call("HGET", key.queues, name)
  if (stored and tonumber(string.match(stored, "^%d+")) or 0) ~= input.readVersion then return "changed" end
  if not stored and redis.call("HLEN", key.queues) >= input.maxQueues then return "too-many" end

  -- Based on the time, so that it still rises after a deletion, and after a failover has lost the last few writes.
  local version = string.format("%.0f", math.max(meta.nowMs, (tonumber(redis.call("GET", key.queue_version)) or 0) + 1))
  redis.call("SET", key.queue_version, version)
  redis.call("HSET", key.queues, name, version .. " " .. input.document)
  -- A new queue has only its name in common with one that was deleted.
  if redis.call("ZADD", key.queue_names, 0, name) == 1 then redis.call("HDEL", key.failures, name) end
  if input.needsCopies then redis.call("ZADD", key.queues_to_copy, meta.nowMs, name) end
  return tonumber(version)
end
