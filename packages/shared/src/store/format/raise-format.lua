#!lua flags=allow-oom
-- Says that a step is done, unless another process has got as far. Answers whether this one was the first.
return function(meta, format)
  local stored = redis.call("GET", meta.key.format)
  local isFirst = not stored or cjson.decode(stored).version < format.version
  -- Always a write, so that WAIT vouches for the format.
  redis.call("SET", meta.key.format, isFirst and format.text or stored)
  return isFirst
end
