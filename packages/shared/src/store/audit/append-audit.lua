#!lua flags=allow-oom
-- Adds entries to one of the two audit trails, and erases those past its bounds. An entry's score is its place: its
-- time in milliseconds times 1,000, raised where that is needed to keep every place apart.
-- keys: audit audit_of_work last_audit_place
local clock = require("clock")
local key = require("keys")

local trail, most, keepMs = key[ARGV[1]], tonumber(ARGV[2]), tonumber(ARGV[3])
local function whole(number) return string.format("%.0f", number) end

local place = math.max(clock.nowMs * 1000 - 1, tonumber(redis.call("GET", key.last_audit_place)) or 0)
for at = 4, #ARGV do
  place = place + 1
  redis.call("ZADD", trail, whole(place), whole(place) .. " " .. ARGV[at])
end
redis.call("SET", key.last_audit_place, whole(place))
redis.call("ZREMRANGEBYSCORE", trail, "-inf", whole((clock.nowMs - keepMs) * 1000))
redis.call("ZREMRANGEBYRANK", trail, 0, -most - 1)
return "appended"
