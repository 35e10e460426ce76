#!lua flags=allow-oom
-- Writes nothing of use, so that WAIT can vouch for what was read from this node before.
-- keys: barrier
local key = require("keys")

return redis.call("SET", key.barrier, "")
