#!lua flags=allow-oom
-- Says that a step is done, unless another process has got as far. Answers whether this one was the first.
-- keys: format
local key = require("keys")

local document, stored = ARGV[1], redis.call("GET", key.format)
local isBehind = stored and cjson.decode(stored).version >= cjson.decode(document).version
-- Always a write, so that WAIT vouches for the format.
redis.call("SET", key.format, isBehind and stored or document)
return isBehind and "behind" or "first"
