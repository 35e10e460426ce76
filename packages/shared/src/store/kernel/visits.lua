-- When a shard's tasks need the poller: to be claimed, to be requeued after a lapsed lease, or to be trimmed.
local constants = require("constants")
local priorities = require("priorities")
local sorted = require("sorted")
local timers = require("timers")

local visits = { FINISHED_STATES = { "succeeded", "cancelled", "expired", "dead" } }

-- How long the tasks of a set are kept. Nil is for ever.
function visits.retentionMs(shard, set)
  if set == "dead" then return shard.settings.deadRetentionMs end
  local isFinished = set == "succeeded" or set == "cancelled" or set == "expired"
  return isFinished and (shard.settings.retentionMs or constants.DEFAULT_RETENTION_MS) or nil
end

-- Shards are claimed together, so that their refs share a message. A claim then still reaches the task that asked for it.
local CLAIM_EVERY_MS = constants.CLAIM_AHEAD_MS - timers.LEAD_MS

local function timeToClaim(shard, dueAtMs)
  local togetherAtMs = math.floor((dueAtMs - timers.LEAD_MS) / CLAIM_EVERY_MS) * CLAIM_EVERY_MS
  return togetherAtMs > shard.nowMs and togetherAtMs or dueAtMs - timers.LEAD_MS
end

local function timeFor(shard, set, score)
  if set == "due" then return timeToClaim(shard, score) end
  if set == "running" then return score end
  -- On a whole second, so that a steady stream is trimmed in batches.
  return math.ceil((score + (visits.retentionMs(shard, set) or math.huge)) / 1000) * 1000
end

-- After an id was filed in this set with this score. Apis see to the due tasks of a pull queue.
function visits.expect(shard, name, score)
  local set, priority = priorities.read(name)
  if set == "due" and shard.settings.pull then return timers.request(shard, priorities.name("take", priority), score) end
  timers.request(shard, "tasks", timeFor(shard, set, score))
end

-- Answers when the next claim is wanted, and when the first window lapses. No priority is served while a more urgent one has a backlog.
local function nextClaim(shard, windows)
  local claimAtMs, lapseAtMs = math.huge, math.huge
  for _, priority in ipairs(priorities.inUse(shard)) do
    local window, dueAtMs = windows[priority], shard.settings.pull and math.huge or sorted.firstScore(priorities.key(shard, "due", priority))
    local isFull = window and window.fullAtMs
    lapseAtMs = math.min(lapseAtMs, window and window.lapseAtMs or math.huge)
    -- A full window is refilled when starts have drained half of it. But it keeps some room for tasks that have come due.
    if isFull and dueAtMs <= shard.nowMs then break end
    claimAtMs = math.min(claimAtMs, isFull and dueAtMs or timeToClaim(shard, dueAtMs))
  end
  return claimAtMs, lapseAtMs
end

-- Works the next visit out from all that the shard holds. Only this puts one off. Nothing is requeued or trimmed for
-- `tidyInMs`. Answers whether leases have lapsed, and whether finished tasks are past their retention.
function visits.plan(shard, windows, tidyInMs)
  local tidyFromMs = tidyInMs and shard.nowMs + tidyInMs or 0
  local function firstIn(set) return timeFor(shard, set, sorted.firstScore(shard.key[set])) end
  local requeueAtMs, trimAtMs = math.max(firstIn("running"), tidyFromMs), math.huge
  for _, state in ipairs(visits.FINISHED_STATES) do
    if visits.retentionMs(shard, state) then trimAtMs = math.min(trimAtMs, math.max(firstIn(state), tidyFromMs)) end
  end
  local claimAtMs, lapseAtMs = nextClaim(shard, windows)
  if shard.isPaused and claimAtMs <= shard.nowMs then
    claimAtMs = math.huge
    timers.set(shard, "republish", timers.HELD)
  end
  timers.set(shard, "tasks", math.min(claimAtMs, requeueAtMs, trimAtMs, lapseAtMs))
  return requeueAtMs <= shard.nowMs, trimAtMs <= shard.nowMs
end

return visits
