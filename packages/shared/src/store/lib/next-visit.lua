-- Works out from all that the shard holds when it next needs the poller. Only this puts a visit off.
-- keys: due running succeeded dead cancelled expired held
local clock = require("clock")
local key = require("keys")
local shard = require("shard")
local visits = require("visits")

local nextVisit = { FINISHED_STATES = { "succeeded", "cancelled", "expired", "dead" } }

local function firstScore(setKey)
  return tonumber(redis.call("ZRANGE", setKey, 0, 0, "WITHSCORES")[2]) or math.huge
end

-- Answers whether leases have lapsed, and whether finished tasks are past their retention.
function nextVisit.plan(window)
  local tidyFromMs = shard.input.tidyFromMs or 0
  local requeueAtMs = math.max(firstScore(key.running), tidyFromMs)
  local trimAtMs = math.huge
  for _, state in ipairs(nextVisit.FINISHED_STATES) do
    if shard.retentionMs(state) then trimAtMs = math.min(trimAtMs, shard.trimAtMs(state, firstScore(key[state]))) end
  end
  trimAtMs = math.max(trimAtMs, tidyFromMs)
  local atMs = math.min(requeueAtMs, trimAtMs, window and window.lapseAtMs or math.huge)
  -- A full window is refilled when `start` has drained half of it.
  local mayClaim = not (shard.settings.paused or shard.settings.pull or (window and window.fullAtMs))
  local claimAtMs = mayClaim and firstScore(key.due) - visits.LEAD_MS or math.huge
  -- The end of the pause of everything asks for the visits that it has held.
  if shard.isAllPaused and claimAtMs <= clock.nowMs then
    redis.call("ZADD", key.held, claimAtMs, shard.queue)
  else
    atMs = math.min(atMs, claimAtMs)
  end

  visits.set(shard.queue, atMs)
  return requeueAtMs <= clock.nowMs, trimAtMs <= clock.nowMs
end

return nextVisit
