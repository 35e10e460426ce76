#!lua flags=allow-oom
-- Stores an API key, or with no document removes it.
-- keys: scoped_keys barrier
local key = require("keys")

local id, document, maxKeys = ARGV[1], ARGV[2], tonumber(ARGV[3])
redis.call("SET", key.barrier, id)
if document == "" then return redis.call("HDEL", key.scoped_keys, id) end
if redis.call("HLEN", key.scoped_keys) >= maxKeys then return 0 end
return redis.call("HSET", key.scoped_keys, id, document)
