#!lua
-- Stores a URL group, or with no document removes it, if it is still `ifDocument`.
return function(meta, input)
  local key = meta.key
  if redis.call("HGET", key.url_groups, input.name) ~= (input.ifDocument or false) then return "stale" end
  if not input.ifDocument and redis.call("HLEN", key.url_groups) >= input.most then return "too-many" end
  if input.document then redis.call("HSET", key.url_groups, input.name, input.document) else redis.call("HDEL", key.url_groups, input.name) end
  return "saved"
end
