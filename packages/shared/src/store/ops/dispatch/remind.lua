#!lua flags=allow-oom
-- Answers a ref to the first task of each of the shard's lines for hosts, some lines at a time.
local lines = require("lines")
local refs = require("refs")
local reminders = require("reminders")
local timers = require("timers")

local LINES_PER_TURN, NEXT_TURN_MS = 64, 100

return function(shard)
  local firsts, lastHost = {}, redis.call("GET", shard.key.reminded_to) or nil
  while not shard.isPaused and #firsts < LINES_PER_TURN do
    local entry = lines.firstAfter(shard, "slots", lastHost)
    firsts[#firsts + 1], lastHost = entry, entry and select(3, lines.read(entry, "slots"))
    if not entry then break end
  end
  if lastHost then redis.call("SET", shard.key.reminded_to, lastHost) else redis.call("DEL", shard.key.reminded_to) end
  local nextMs = shard.isPaused and timers.HELD or lastHost and shard.nowMs + NEXT_TURN_MS or reminders.nextMs(shard)
  timers.set(shard, "parked", (lastHost or redis.call("EXISTS", shard.key.parked) == 1) and nextMs or math.huge)
  return refs.toParked(shard, firsts)
end
