#!lua flags=no-writes
-- Reads a stretch of any sorted set, after the entry (ARGV[2], ARGV[3]) if there is one.
-- keys: set
local key = require("keys")
local server = require("server")

return server.page(key.set, tonumber(ARGV[2]) or -math.huge, ARGV[3], "+inf", tonumber(ARGV[1]))
