#!lua flags=allow-oom
-- Shuts the scripts of every earlier format out of one slot. Answers the format that its fence had.
-- keys: fence
local key = require("keys")

-- Always a write, so that WAIT vouches for the fence.
return tonumber(redis.call("SET", key.fence, ARGV[1], "GET")) or 0
