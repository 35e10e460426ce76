#!lua flags=allow-oom
-- Stores an API key, or with no document removes it. Answers whether it did.
return function(meta, input)
  local key = meta.key
  redis.call("SET", key.barrier, input.id)
  if not input.document then return redis.call("HDEL", key.access_keys, input.id) == 1 end
  return redis.call("HLEN", key.access_keys) < input.maxKeys and redis.call("HSET", key.access_keys, input.id, input.document) == 1
end
