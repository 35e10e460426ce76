#!lua flags=allow-oom
-- A limited queue's limiter. A worker or api says what it holds, what it wants and how its attempts went, and learns how many
-- it may start. It states its whole count each time, so a lost call or a failover is mended by the next call.
local ASK_EVERY_MS, LATE_ASK_MS, OUTAGE_MS = 250, 500, 1000
local MIN_WAIT_MS, MAX_WAIT_MS = 10, 10000
-- A rate's period is taken as a little longer, so that requests which are bunched on their way still keep to it.
local MARGIN_SHARE, MAX_MARGIN_MS = 0.07, 100
-- A holder that asks late may catch up on this much of the margin.
local CATCH_UP_MS = 25
-- How far late requests can put off the next.
local MAX_PUT_OFF_MS = 1000
-- How long a start is left to a holder that has older or more urgent tasks.
local YIELD_MS = 15
-- Of a concurrency's permits that nobody wants, a holder may keep this share at hand.
local SPARE_SHARE = 1 / 8

local function goesBefore(a, b)
  if a.priority ~= b.priority then return (a.priority or 0) < (b.priority or 0) end
  if a.oldestMs ~= b.oldestMs then return a.oldestMs < b.oldestMs end
  return a.servedAtMs < b.servedAtMs
end

-- Forgets the holders that have gone, and answers what the rest hold, what they want before `me`, and who is first.
local function countOthers(limiter, me, nowMs)
  local others, backMs = { held = 0, wantedBefore = 0 }, math.max(0, limiter.seenAtMs - nowMs)
  for name, other in pairs(limiter.workers) do
    other.heldUntilMs, other.waitsUntilMs = other.heldUntilMs - backMs, other.waitsUntilMs - backMs
    -- If nobody has called, Redis may have been away. The others get a moment to say that they are alive.
    if nowMs - limiter.seenAtMs > OUTAGE_MS then other.heldUntilMs = math.max(other.heldUntilMs, nowMs + OUTAGE_MS) end
    if other.heldUntilMs <= nowMs then other.held = 0 end
    others.held = others.held + other.held
    if other.held > 0 then others.leastUrgent = math.max(others.leastUrgent or 0, other.priority or 0) end
    if other.hold and other.waitsUntilMs > nowMs then
      if goesBefore(other, me) then others.wantedBefore = others.wantedBefore + other.want end
      if not others.first or goesBefore(other, others.first) then others.first, others.firstName = other, name end
    elseif other.held == 0 then
      limiter.workers[name] = nil
    end
  end
  return others
end

local function judgeBreaker(shard, limiter, input)
  local settings, nowMs = shard.settings, shard.nowMs
  -- Once it is open only a probe closes it, and so no attempt that began before the first of those.
  local countsFromMs = limiter.openedAtMs and (limiter.probedAtMs or math.huge) or 0
  if not settings.breakerFailures or (input.successStartedAtMs or -1) >= countsFromMs then
    -- The others may be asleep until the next probe.
    if limiter.openedAtMs then redis.call("PUBLISH", input.channel, shard.queue) end
    limiter.failures, limiter.openedAtMs, limiter.probeAtMs, limiter.probedAtMs = 0, nil, nil, nil
  end
  if not settings.breakerFailures then return end
  limiter.failures = limiter.failures + (input.failures or 0)
  if limiter.openedAtMs then
    -- A change of settings may be the cure.
    local isAtOnce = input.probeUnspent or limiter.version ~= settings.version
    limiter.probeAtMs = math.min(limiter.probeAtMs, nowMs + (isAtOnce and 0 or settings.cooldownMs))
  elseif limiter.failures >= settings.breakerFailures then
    limiter.openedAtMs, limiter.probeAtMs = nowMs, nowMs + settings.cooldownMs
  end
end

-- Starts take slots that are one interval apart. Answers the last one taken, the first free one, and how many are free by `untilMs`.
local function findSlots(limiter, input, intervalMs, nowMs, untilMs)
  local putOffMs = input.late and math.min(input.late.ms, input.late.requests * intervalMs) or 0
  local lastMs = math.min((tonumber(limiter.lastSlotMs) or -intervalMs) + putOffMs, nowMs + MAX_PUT_OFF_MS)
  -- Only the last slots can be given back. For an earlier one, a later slot would be given out twice.
  if limiter.lastHolder == input.holder then lastMs = lastMs - (input.unspent or 0) * intervalMs end
  -- A queue that was idle has nothing to catch up on.
  local wasIdle = lastMs + intervalMs < nowMs - LATE_ASK_MS
  local firstMs = math.max(lastMs + intervalMs, nowMs - (wasIdle and 0 or CATCH_UP_MS))
  return lastMs, firstMs, lastMs + intervalMs > untilMs and 0 or math.max(1, math.floor((untilMs - firstMs) / intervalMs) + 1)
end

return function(shard, input)
  local nowMs, settings = shard.nowMs, shard.settings
  if not settings.limited then
    redis.call("HDEL", shard.key.limiters, shard.queue)
    return false
  end
  local stored = redis.call("HGET", shard.key.limiters, shard.queue)
  local limiter = stored and cjson.decode(stored) or { workers = {}, failures = 0, seenAtMs = nowMs }
  -- cjson would round a fraction. Two holders could then each find the other's tasks older, and both wait for ever.
  local before = limiter.workers[input.holder] or {}
  local me = { servedAtMs = before.servedAtMs or 0, oldestMs = math.floor(input.oldestMs), priority = input.priority }
  limiter.workers[input.holder] = nil
  local others, starts, waitMs = countOthers(limiter, me, nowMs), shard.isPaused and 0 or input.want, shard.isPaused and ASK_EVERY_MS or 0
  local function limitTo(allowed, reason, forMs)
    if allowed >= starts then return end
    starts, me.hold, waitMs = math.max(0, allowed), reason, math.ceil(math.min(math.max(forMs, MIN_WAIT_MS), MAX_WAIT_MS))
  end

  judgeBreaker(shard, limiter, input)
  if limiter.openedAtMs then
    local probeInMs = limiter.probeAtMs - nowMs + (others.first and others.first.priority < me.priority and YIELD_MS or 0)
    limitTo(probeInMs <= 0 and 1 or 0, "breaker", probeInMs <= 0 and settings.cooldownMs or probeInMs)
  end
  -- A holder that is far away gets its slots that much ahead, and waits for each itself.
  local intervalMs, untilMs = settings.intervalMs, nowMs + (input.aheadMs or 0) - (others.wantedBefore > 0 and YIELD_MS or 0)
  local lastSlotMs, firstSlotMs, slots
  if intervalMs then
    intervalMs = intervalMs * (1 + math.min(MARGIN_SHARE, MAX_MARGIN_MS / (settings.perMs or 1000)))
    lastSlotMs, firstSlotMs, slots = findSlots(limiter, input, intervalMs, nowMs, untilMs)
    limitTo(slots, "rate", (slots > 0 and firstSlotMs + slots * intervalMs or lastSlotMs + intervalMs) - untilMs)
  end
  -- A start that is given back, as when its task had gone, is first offered to a holder with a more urgent task.
  local isOffered = (input.probeUnspent or (input.unspent or 0) > 0) and others.first and others.first.priority < me.priority
  if isOffered then limitTo(0, limiter.openedAtMs and "breaker" or "rate", YIELD_MS) end
  local mostHeld = (settings.concurrency or math.huge) - others.held
  local free = mostHeld - input.held - (input.open or 0)
  limitTo(free - others.wantedBefore, "concurrency", ASK_EVERY_MS)
  if isOffered or (free > starts and others.first and others.first.hold == "concurrency") then
    redis.call("PUBLISH", input.channel, shard.queue .. " " .. others.firstName)
  end

  -- Others reuse the permits that they hold, until they hear that a more urgent task waits.
  local isNews = before.hold ~= me.hold or before.priority ~= me.priority
  if me.hold == "concurrency" and isNews and me.priority < (others.leastUrgent or 0) then redis.call("PUBLISH", input.channel, shard.queue) end

  if starts > 0 then
    me.servedAtMs, limiter.lastHolder, lastSlotMs = nowMs, input.holder, intervalMs and firstSlotMs + (starts - 1) * intervalMs
    if limiter.openedAtMs then
      limiter.probeAtMs, limiter.probedAtMs = nowMs + settings.cooldownMs, math.min(limiter.probedAtMs or nowMs, nowMs)
    end
  end
  local onlyCounts = not (intervalMs or settings.breakerFailures or settings.opensAttempts)
  local spare = starts > 0 and onlyCounts and not others.first and math.floor((free - starts) * SPARE_SHARE) or 0
  me.held, me.heldUntilMs = settings.concurrency and input.held + starts + spare or 0, nowMs + input.leaseMs
  me.want, me.waitsUntilMs = input.want - starts, nowMs + waitMs + LATE_ASK_MS
  if input.keepsPlace and before.hold then me.hold, me.want, me.waitsUntilMs = before.hold, before.want, before.waitsUntilMs end
  if me.hold or me.held > 0 then limiter.workers[input.holder] = me end
  -- The last slot is kept as text, because cjson would round it.
  limiter.version, limiter.seenAtMs, limiter.lastSlotMs = settings.version, nowMs, lastSlotMs and string.format("%.4f", lastSlotMs)
  limiter.nextSlotMs = lastSlotMs and math.ceil(lastSlotMs + intervalMs)
  redis.call("HSET", shard.key.limiters, shard.queue, cjson.encode(limiter))

  return {
    permit = { version = settings.version }, starts = starts, spare = spare, waitMs = waitMs,
    firstInMs = firstSlotMs and firstSlotMs - nowMs, intervalMs = intervalMs, quota = math.min(input.held + starts + spare, mostHeld),
    waitingPriority = others.first and others.first.priority, isPaused = shard.isPaused, isCounted = settings.concurrency ~= nil, hasBreaker = settings.breakerFailures ~= nil,
    isBreakerOpen = limiter.openedAtMs ~= nil, room = settings.opensAttempts and settings.concurrency and mostHeld - input.held,
  }
end
