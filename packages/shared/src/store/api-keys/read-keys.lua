#!lua flags=no-writes
-- Answers the API key with this id, or with no id all of them.
-- keys: api_keys scoped_keys
local format = require("format")
local key = require("keys")

local keysKey = format.keyInUse(key.api_keys, key.scoped_keys)
return ARGV[1] and { redis.call("HGET", keysKey, ARGV[1]) or nil } or redis.call("HVALS", keysKey)
