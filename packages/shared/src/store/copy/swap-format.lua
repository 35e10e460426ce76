#!lua flags=allow-oom
-- Replaces the store's format, if it is still the one that the caller knows. An empty one is none.
return function(meta, input)
  if (redis.call("GET", meta.key.format) or "") ~= input.old then return false end
  if input.new == "" then redis.call("DEL", meta.key.format) else redis.call("SET", meta.key.format, input.new) end
  return true
end
