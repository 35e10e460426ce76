#!lua flags=allow-oom
-- Stores an API key, or with no document removes it. With `ifDocument` it only replaces that one. Answers whether it did.
return function(meta, input)
  local key = meta.key
  redis.call("SET", key.barrier, input.id)
  if not input.document then
    redis.call("HDEL", key.key_uses, input.id)
    return redis.call("HDEL", key.access_keys, input.id) == 1
  end
  if redis.call("HGET", key.access_keys, input.id) ~= (input.ifDocument or false) then return false end
  if not input.ifDocument and redis.call("HLEN", key.access_keys) >= input.maxKeys then return false end
  redis.call("HSET", key.access_keys, input.id, input.document)
  return true
end
