#!lua flags=allow-oom
-- A limited queue's limiter. A worker says what it holds, what it wants and how its attempts went, and learns how many
-- it may start. It states its whole count each time, so a lost call or a failover is mended by the next call.
-- keys: limiters
local clock = require("clock")
local key = require("keys")
local shard = require("shard")

local nowMs, input, settings = clock.nowMs, shard.input, shard.settings
local ASK_EVERY_MS, LATE_ASK_MS, OUTAGE_MS = 250, 500, 1000
local MIN_WAIT_MS, MAX_WAIT_MS = 10, 10000
-- A rate's period is taken as a little longer, so that requests which are bunched on their way still keep to it.
local MARGIN_SHARE, MAX_MARGIN_MS = 0.07, 100
-- A worker that asks late may catch up on this much of the margin.
local CATCH_UP_MS = 25
-- How far late requests can put off the next.
local MAX_PUT_OFF_MS = 1000
-- How long a start is left to a worker that has older tasks.
local YIELD_MS = 15

if not settings.limited then
  redis.call("HDEL", key.limiters, shard.queue)
  return cjson.encode({ kind = "unlimited", version = settings.version })
end

local stored = redis.call("HGET", key.limiters, shard.queue)
local limiter = stored and cjson.decode(stored) or { workers = {}, failures = 0, seenAtMs = nowMs }
local me = { servedAtMs = (limiter.workers[input.worker] or {}).servedAtMs or 0, oldestMs = input.oldestMs }
local starts, hold, waitMs = shard.isPaused and 0 or input.want, nil, 0

local function limitTo(allowed, reason, forMs)
  if allowed < starts then starts, hold, waitMs = math.max(0, allowed), reason, forMs end
end

local function goesBefore(a, b)
  if a.oldestMs ~= b.oldestMs then return a.oldestMs < b.oldestMs end
  return a.servedAtMs < b.servedAtMs
end

local heldByOthers, wantedBefore, nextInLine, nextName = 0, 0, nil, nil
limiter.workers[input.worker] = nil
for name, other in pairs(limiter.workers) do
  -- If nobody has called, Redis may have been away. The others get a moment to say that they are alive.
  if nowMs - limiter.seenAtMs > OUTAGE_MS then other.heldUntilMs = math.max(other.heldUntilMs, nowMs + OUTAGE_MS) end
  if other.heldUntilMs <= nowMs then other.held = 0 end
  heldByOthers = heldByOthers + other.held
  if other.hold and other.waitsUntilMs > nowMs then
    if goesBefore(other, me) then wantedBefore = wantedBefore + other.want end
    if not nextInLine or goesBefore(other, nextInLine) then nextInLine, nextName = other, name end
  elseif other.held == 0 then
    limiter.workers[name] = nil
  end
end

if not settings.breakerFailures or (input.succeededAtMs or -1) >= (limiter.openedAtMs or 0) then
  -- The others may be asleep until the next probe.
  if limiter.openedAtMs then redis.call("PUBLISH", input.channel, shard.queue) end
  limiter.failures, limiter.openedAtMs, limiter.probeAtMs = 0, nil, nil
end
if settings.breakerFailures then
  limiter.failures = limiter.failures + input.failures
  if not limiter.openedAtMs and limiter.failures >= settings.breakerFailures then
    limiter.openedAtMs, limiter.probeAtMs = nowMs, nowMs + settings.cooldownMs
  elseif limiter.openedAtMs and (input.probeUnspent or limiter.version ~= settings.version) then
    -- A change of settings may be the cure.
    limiter.probeAtMs = nowMs
  end
end
local isOpen = limiter.openedAtMs ~= nil
if isOpen then
  local mayProbe = limiter.probeAtMs <= nowMs
  limitTo(mayProbe and 1 or 0, "breaker", mayProbe and settings.cooldownMs or limiter.probeAtMs - nowMs)
end

-- Starts take slots that are one interval apart. The last one is kept as text, because cjson would round it.
local intervalMs, lastSlotMs, firstSlotMs = settings.intervalMs, nil, nil
if intervalMs then
  intervalMs = intervalMs * (1 + math.min(MARGIN_SHARE, MAX_MARGIN_MS / (settings.perMs or 1000)))
  local putOffMs = input.late and math.min(input.late.ms, input.late.requests * intervalMs) or 0
  lastSlotMs = math.min((tonumber(limiter.lastSlotMs) or -intervalMs) + putOffMs, nowMs + MAX_PUT_OFF_MS)
  lastSlotMs = lastSlotMs - input.unspent * intervalMs
  -- A queue that was idle has nothing to catch up on.
  local wasIdle = lastSlotMs + intervalMs < nowMs - LATE_ASK_MS
  firstSlotMs = math.max(lastSlotMs + intervalMs, nowMs - (wasIdle and 0 or CATCH_UP_MS))
  local untilMs = nowMs - (wantedBefore > 0 and YIELD_MS or 0)
  local slots = lastSlotMs + intervalMs > untilMs and 0 or math.max(1, math.floor((untilMs - firstSlotMs) / intervalMs) + 1)
  limitTo(slots, "rate", (slots > 0 and firstSlotMs + slots * intervalMs or lastSlotMs + intervalMs) - untilMs)
end

local mostHeld = math.huge
if settings.concurrency then
  mostHeld = settings.concurrency - heldByOthers
  local free = mostHeld - input.held - (input.open or 0)
  limitTo(free - wantedBefore, "concurrency", ASK_EVERY_MS)
  if free > starts and nextInLine and nextInLine.hold == "concurrency" then
    redis.call("PUBLISH", input.channel, shard.queue .. " " .. nextName)
  end
end

if starts > 0 then
  me.servedAtMs = nowMs
  if isOpen then limiter.probeAtMs = nowMs + settings.cooldownMs end
  if intervalMs then lastSlotMs = firstSlotMs + (starts - 1) * intervalMs end
end
if hold then waitMs = math.ceil(math.min(math.max(waitMs, MIN_WAIT_MS), MAX_WAIT_MS)) end
me.held, me.heldUntilMs = settings.concurrency and input.held + starts or 0, nowMs + input.leaseMs
me.hold, me.want, me.waitsUntilMs = hold, input.want - starts, nowMs + waitMs + LATE_ASK_MS
if hold or me.held > 0 then limiter.workers[input.worker] = me end
limiter.version, limiter.seenAtMs, limiter.lastSlotMs = settings.version, nowMs, lastSlotMs and string.format("%.4f", lastSlotMs)
limiter.nextSlotMs = lastSlotMs and math.ceil(lastSlotMs + intervalMs)
redis.call("HSET", key.limiters, shard.queue, cjson.encode(limiter))

return cjson.encode({
  kind = shard.isPaused and "paused" or "limited", version = settings.version, starts = starts, waitMs = waitMs,
  quota = math.min(input.held + starts, mostHeld), isCounted = settings.concurrency ~= nil, isPaced = intervalMs ~= nil or isOpen, isOpen = isOpen,
  hasBreaker = settings.breakerFailures ~= nil, room = settings.opensAttempts and settings.concurrency and mostHeld - input.held,
})
