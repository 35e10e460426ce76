#!lua flags=allow-oom
-- One step of a test clock. While pushed work is due or in progress it answers "busy". Otherwise, with `mayMove`, it
-- moves the clock to the next moment at which something is due, or to `toMs`. A test store is one Redis, so it reads
-- every partition, by the prefix of its keys.
local constants = require("constants")
local priorities = require("priorities")
local sorted = require("sorted")
local timers = require("timers")

-- A shard with a claim, or with an attempt in a worker, has a visit within this time.
local LONGEST_LEASE_MS = 11 * 60 * 1000
local VISITED_WHEN_DUE = { schedules = true, groups = true, expiry = true, hours = true }

local nowMs, input, isBusy, nextMs, claiming, heldUntilMs = nil, nil, false, nil, {}, {}

local function expect(atMs)
  if atMs <= nowMs then isBusy = true else nextMs = math.min(nextMs, atMs) end
end

local function countOpen(prefix, queue) return tonumber(redis.call("ZSCORE", prefix .. "open_counts", queue)) or 0 end

-- When a limited queue may next start an attempt. Time does not end open attempts.
local function limitOf(queue, settings)
  if heldUntilMs[queue] then return heldUntilMs[queue] end
  local limiter, open = {}, 0
  for _, prefix in ipairs(input.prefixes) do
    local stored = redis.call("HGET", prefix .. "limiters", queue)
    limiter, open = stored and cjson.decode(stored) or limiter, open + countOpen(prefix, queue)
  end
  local isFull = settings.opensAttempts and open >= (settings.concurrency or math.huge)
  local isCurrent = limiter.version == settings.version
  heldUntilMs[queue] = isFull and math.huge or isCurrent and math.max(limiter.nextSlotMs or 0, limiter.probeAtMs or 0) or 0
  return heldUntilMs[queue]
end

local function lookAtTasks(prefix, partition, queue)
  local function keyOf(name) return prefix .. "q:" .. queue .. "/" .. name end
  local settings = cjson.decode(redis.call("HGET", prefix .. "queue_copies", queue) or "{}")
  if redis.call("ZCARD", keyOf("running")) > countOpen(prefix, queue) then isBusy = true end
  if settings.paused or settings.pull or input.isAllPaused then return end
  local function firstIn(name)
    local firstMs = math.huge
    for _, priority in ipairs(constants.PRIORITIES) do firstMs = math.min(firstMs, sorted.firstScore(keyOf(priorities.name(name, priority)))) end
    return firstMs
  end
  local claimedMs = firstIn("claimed")
  if claimedMs < math.huge then claiming[#claiming + 1] = { queue = queue, partition = partition } end
  local dueAtMs = math.min(claimedMs, firstIn("due"), sorted.firstScore(keyOf("parked")))
  expect(settings.limited and math.max(dueAtMs, limitOf(queue, settings)) or dueAtMs)
end

local function lookAt(prefix, partition)
  local visits = redis.call("ZRANGE", prefix .. "timers", "-inf", math.max(nextMs, nowMs + LONGEST_LEASE_MS), "BYSCORE", "WITHSCORES")
  for at = 1, #visits, 2 do
    local name, atMs = visits[at], tonumber(visits[at + 1])
    if atMs > math.max(nextMs, nowMs + LONGEST_LEASE_MS) then return end
    if input.wakes and atMs < nowMs + timers.HEARD_WITHIN_MS then redis.call("PUBLISH", prefix .. "timers", visits[at + 1] .. " " .. name) end
    local kind = string.match(name, ":(%a+)")
    if atMs <= nowMs or VISITED_WHEN_DUE[kind or ""] then expect(atMs) end
    if not kind or kind == "notices" then lookAtTasks(prefix, partition, name) end
  end
end

-- Each keeps the time that it had left.
local function moveLeases(prefix, byMs)
  for _, queue in ipairs(redis.call("ZRANGE", prefix .. "open_counts", 0, -1)) do
    local running = prefix .. "q:" .. queue .. "/running"
    for _, id in ipairs(redis.call("ZRANGE", running, 0, -1)) do redis.call("ZINCRBY", running, byMs, id) end
  end
end

return function(meta, given)
  nowMs, input, nextMs = meta.nowMs, given, given.toMs
  for index, prefix in ipairs(input.prefixes) do lookAt(prefix, index - 1) end
  local step = isBusy and "busy" or not input.mayMove and "quiet" or nextMs <= nowMs and "arrived"
  if step then return { step = step, claiming = claiming } end
  for _, prefix in ipairs(input.prefixes) do moveLeases(prefix, nextMs - nowMs) end
  return { step = "moved", advancedMs = redis.call("INCRBY", meta.key.advanced, string.format("%.0f", nextMs - nowMs)) }
end
