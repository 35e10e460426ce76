#!lua flags=allow-oom
-- Moves tasks that are nearly due from `due` to `claimed`, and answers refs to them and to claims that nobody has started.
-- Safe from two pollers at once: a ref only invites a `start`, which decides.
-- The window bounds how many claims a shard has at once, so that a backlog stays in `due`: see windows.lua.
-- keys: unvisited
local budget = require("budget")
local clock = require("clock")
local hosts = require("hosts")
local key = require("keys")
local nextVisit = require("next-visit")
local shard = require("shard")
local stalls = require("stalls")
local windows = require("windows")

local nowMs, input, settings = clock.nowMs, shard.input, shard.settings

-- Well beyond a visit's lead, so that one claim serves a steady stream for a while.
local LOOK_AHEAD_MS = 800
local MIN_WINDOW, MAX_WINDOW = 4, 512

if shard.isAllPaused then windows.unclaimAll() end
local window = windows.read() or windows.new()
local held = redis.call("ZCARD", key.claimed)
local watchedIsHeld = window.watched and redis.call("ZSCORE", key.claimed, window.watched)
local entries = {}

-- Claims that may have been lost are published again. Otherwise the window follows how fast workers drain it.
if held > 0 and (input.republish or window.released or (watchedIsHeld and window.lapseAtMs <= nowMs)) then
  entries = redis.call("ZRANGE", key.claimed, 0, -1, "WITHSCORES")
  window.lapses = (input.republish or window.released) and 1 or window.lapses + 1
  window.size = math.max(MIN_WINDOW, window.size / 2)
  window.lapseAtMs = nowMs + math.min(windows.FIRST_LAPSE_MS * 2 ^ window.lapses, windows.MAX_LAPSE_MS)
elseif window.fullAtMs and held <= window.size / 2 then
  local drainMs = nowMs - window.fullAtMs
  if drainMs < windows.GROW_UNDER_MS then window.size = math.min(MAX_WINDOW, window.size * 2) end
  if drainMs > windows.SHRINK_OVER_MS then window.size = math.max(MIN_WINDOW, window.size / 2) end
end
window.released = nil

-- Chosen before the new claims join, or a stream of backdated tasks could hide a lost claim for ever.
local oldest = not watchedIsHeld and redis.call("ZRANGE", key.claimed, 0, 0, "WITHSCORES")

-- Workers have claims of this shard left to start, so the new ones are in no hurry.
local isRefill = window.fullAtMs ~= nil and held > 0 and #entries == 0
-- The new claims.
local room = (shard.isPaused or settings.pull) and 0 or math.max(0, window.size - held)
local fresh = redis.call("ZRANGE", key.due, "-inf", nowMs + LOOK_AHEAD_MS, "BYSCORE", "LIMIT", 0, room + 1, "WITHSCORES")
local taken, claims = 0, {}
for at = 1, 2 * math.min(room, #fresh / 2), 2 do
  -- Claims that are not yet due leave a quarter free, or a coming burst would hold up a task that is for now.
  if held + taken >= window.size * 3 / 4 and tonumber(fresh[at + 1]) > nowMs then break end
  taken = taken + 1
  claims[at], claims[at + 1] = fresh[at + 1], fresh[at]
  local size = #entries
  entries[size + 1], entries[size + 2] = fresh[at], fresh[at + 1]
end

-- What the next visit needs to know: which claim to watch, and whether tasks are waiting for room.
if oldest then
  if #oldest == 0 then oldest = fresh end
  window.watched, window.lapses = oldest[1], 0
  window.lapseAtMs = math.max(nowMs, tonumber(oldest[2]) or 0) + windows.FIRST_LAPSE_MS
end
if #fresh / 2 == taken then
  window.fullAtMs = nil
elseif taken > 0 or not window.fullAtMs then
  window.fullAtMs = math.max(nowMs, tonumber(fresh[2]))
end

local refs = hosts.refs(entries)
budget.spent = budget.spent + #entries / 2 / MAX_WINDOW

if taken > 0 then
  redis.call("ZADD", key.claimed, unpack(claims))
  redis.call("ZPOPMIN", key.due, taken)
end
if held + taken > 0 then windows.write(window) else window = nil; windows.remove() end
redis.call("ZREM", key.unvisited, shard.queue)
if held == 0 then
  stalls.expect(taken > 0 and tonumber(fresh[2]))
elseif taken > 0 then
  stalls.expectToo(tonumber(fresh[2]))
end

local leasesLapsed, trimDue = nextVisit.plan(window)
return { refs, leasesLapsed and "requeue", trimDue and "trim", isRefill and "refill",
  #entries > 0 and shard.hasLines() and "lines" }
