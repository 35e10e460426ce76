#!lua flags=allow-oom
-- Answers a ref to the first task of each of the shard's lines. The worker that parked a line works through it, and
-- these refs tell others of it, in case that worker is gone.
-- keys: records
local clock = require("clock")
local hosts = require("hosts")
local key = require("keys")
local lines = require("lines")
local shard = require("shard")
local visits = require("visits")

local LINES_PER_TURN, NEXT_TURN_MS = 64, 100

-- A queue that resumes asks for this again.
if shard.isPaused or not shard.hasLines() then
  visits.set(lines.REMINDERS, math.huge)
  return ""
end

local lastHost = redis.call("HGET", key.parking, shard.queue)
if lastHost == "start" then lastHost = nil end
local refs = {}
repeat
  local id, dueAtMs, host = lines.firstAfter(lastHost)
  if id then refs[#refs + 1] = hosts.ref(id, redis.call("HGET", key.records, id), dueAtMs, host) end
  lastHost = host
until not id or #refs == LINES_PER_TURN

redis.call("HSET", key.parking, shard.queue, lastHost or "start")
visits.set(lines.REMINDERS, lastHost and clock.nowMs + NEXT_TURN_MS or lines.nextReminderMs())
return table.concat(refs, "\n")
