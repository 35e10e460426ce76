#!lua flags=allow-oom
-- Adds a worker's counts to one minute's. The arguments are pairs of a name and a count.
-- keys: minute
local key = require("keys")

local KEEP_S = 2 * 3600
for at = 1, #ARGV, 2 do redis.call("HINCRBY", key.minute, ARGV[at], ARGV[at + 1]) end
return redis.call("EXPIRE", key.minute, KEEP_S)
