#!lua flags=allow-oom
-- Notes that every partition has a version of a queue. After a deletion, that frees the name and keeps its quota.
return function(meta, input)
  local key, name = meta.key, input.name
  local stored = redis.call("HGET", key.queues, name)
  if stored and tonumber(string.match(stored, "^%d+")) ~= input.version then return end
  redis.call("ZREM", key.queues_to_copy, name)
  if not (input.deletes and stored) then return end
  if input.maxTasks then redis.call("HSET", key.quotas, name, input.maxTasks) else redis.call("HDEL", key.quotas, name) end
  redis.call("HDEL", key.queues, name)
  redis.call("ZREM", key.queue_names, name)
end
