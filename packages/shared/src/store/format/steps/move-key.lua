#!lua flags=allow-oom
-- Gives a key a new name, and leaves a set under the old one. It takes constant time.
-- keys: old new
local key = require("keys")

local isThere = not ({ none = true, set = true })[redis.call("TYPE", key.old).ok]
if isThere and redis.call("EXISTS", key.new) == 0 then redis.call("RENAME", key.old, key.new) end
-- Always a write, so that WAIT vouches for the move.
redis.call("DEL", key.old)
return redis.call("SADD", key.old, "moved by format 2")
