#!lua flags=allow-oom
-- Brings the keys outside the partitions to format 2, and says so. Answers the format as it then stands.
-- keys: format last_version last_queue_version api_keys scoped_keys
local format = require("format")
local key = require("keys")

local document = ARGV[1]
local stored = redis.call("GET", key.format)
-- A later release has raised it further.
if stored and cjson.decode(stored).version > cjson.decode(document).version then return stored end

format.fence(key.last_version, key.last_queue_version)
format.fence(key.api_keys, key.scoped_keys)
redis.call("SET", key.format, document)
return document
