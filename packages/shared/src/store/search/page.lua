#!lua flags=no-writes
-- Reads a stretch of a shard's state sets, after the entry (`input.after`, ARGV[3]) if there is one.
-- keys: due claimed parked lined_up running succeeded dead cancelled expired deferred
local key = require("keys")
local server = require("server")

local input = cjson.decode(ARGV[2])

-- A retry is due later than its `runAt`, so a search by `runAt` must read on as far as any retry is due.
local to = input.to
if to and input.byRunAt then to = math.max(to, tonumber(redis.call("ZSCORE", key.deferred, ARGV[1])) or 0) end

local pages = {}
for index, name in ipairs(input.sets) do
  pages[index] = server.page(key[name], input.after or input.from, input.after and ARGV[3], to or "+inf", input.count)
end
return pages
