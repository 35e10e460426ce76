#!lua flags=allow-oom
-- Stores an API key, or with no document removes it.
-- keys: api_keys scoped_keys barrier
local format = require("format")
local key = require("keys")

local id, document, maxKeys = ARGV[1], ARGV[2], tonumber(ARGV[3])
local keysKey = format.keyInUse(key.api_keys, key.scoped_keys)
redis.call("SET", key.barrier, id)
if document == "" then return redis.call("HDEL", keysKey, id) end
if redis.call("HLEN", keysKey) >= maxKeys then return 0 end
return redis.call("HSET", keysKey, id, document)
