#!lua flags=allow-oom
-- Replaces the store's format, if it is still the one that the caller knows. An empty one is none.
-- keys: format
local key = require("keys")

if (redis.call("GET", key.format) or "") ~= ARGV[1] then return "changed" end
if ARGV[2] == "" then redis.call("DEL", key.format) else redis.call("SET", key.format, ARGV[2]) end
return "swapped"
