#!lua flags=allow-oom
-- Shuts the scripts of every earlier format out of one slot.
-- keys: fence
local key = require("keys")

-- Always a write, so that WAIT vouches for the fence.
return redis.call("SET", key.fence, ARGV[1])
