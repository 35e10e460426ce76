#!lua flags=no-writes
-- Reads a stretch of a shard's state sets, after the entry (`input.after`, ARGV[3]) if there is one.
-- keys: due claimed parked lined_up running succeeded dead cancelled expired deferred
local key = require("keys")

local input, afterId = cjson.decode(ARGV[2]), ARGV[3]

-- Lua's `<` follows the server's locale, and sorted sets order by bytes.
local function isAfter(id)
  for at = 1, math.min(#id, #afterId) do
    local difference = string.byte(id, at) - string.byte(afterId, at)
    if difference ~= 0 then return difference > 0 end
  end
  return #id > #afterId
end

-- By bisection, because a million tasks may share one score, and the entry itself may be gone.
local function firstRank(set)
  local low = redis.call("ZCOUNT", set, "-inf", (input.after or input.from) - 1)
  local high = input.after and redis.call("ZCOUNT", set, "-inf", input.after) or low
  while low < high do
    local middle = math.floor((low + high) / 2)
    if isAfter(redis.call("ZRANGE", set, middle, middle)[1]) then high = middle else low = middle + 1 end
  end
  return low
end

-- A retry is due later than its `runAt`, so a search by `runAt` must read on as far as any retry is due.
local to = input.to
if to and input.byRunAt then to = math.max(to, tonumber(redis.call("ZSCORE", key.deferred, ARGV[1])) or 0) end

local pages = {}
for index, name in ipairs(input.sets) do
  local first = firstRank(key[name])
  local last = math.min(first + input.count, redis.call("ZCOUNT", key[name], "-inf", to or "+inf")) - 1
  pages[index] = last >= first and redis.call("ZRANGE", key[name], first, last, "WITHSCORES") or {}
end
return pages
