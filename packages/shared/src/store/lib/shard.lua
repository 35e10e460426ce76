-- The shard that a script works on: one queue's share of a partition.
-- keys: queue_settings parked
local key = require("keys")

local DEFAULT_RETENTION_MS = 24 * 3600 * 1000

-- This field of the settings is there while everything is paused.
local ALL_QUEUES = "*"

local queue = ARGV[1]
local parentQueue = string.match(queue, "^[^:]+")
local stored = redis.call("HMGET", key.queue_settings, parentQueue, ALL_QUEUES)
-- A queue that was never configured may have no copy. A side queue obeys none of its parent's settings.
local settings = cjson.decode(stored[1] or '{"version":0}')
if parentQueue ~= queue then settings = { version = settings.version } end

local shard = {
  queue = queue,
  parentQueue = parentQueue,
  isSideQueue = parentQueue ~= queue,
  input = cjson.decode(ARGV[2]),
  settings = settings,
  ALL_QUEUES = ALL_QUEUES,
  isAllPaused = stored[2] and true,
  isPaused = settings.paused or (stored[2] and true),
}

-- Why a request that was checked against this version of the queue cannot be stored, if so. With `needsCopy`, the
-- partition must have that very version. So an api finds out when Redis has lost a queue that it remembers.
function shard.refusal(queueVersion)
  if queueVersion < settings.version then return "stale-queue" end
  if shard.input.needsCopy and queueVersion > settings.version then return "unknown-queue" end
end

-- Few shards have any, so scripts ask this before they require lines.lua.
function shard.hasLines() return redis.call("EXISTS", key.parked) == 1 end

-- How long a finished task is kept. Nil is for ever.
function shard.retentionMs(state)
  if state == "dead" then return settings.deadRetentionMs end
  return settings.retentionMs or DEFAULT_RETENTION_MS
end

-- No attempt starts later. Infinity is never.
function shard.expiresAtMs(task)
  return math.max(task.runAtMs, task.expiryFromMs) + (task.expiresAfterMs or settings.expiresAfterMs or math.huge)
end

-- On a whole second, so that a steady stream is trimmed in batches.
function shard.trimAtMs(state, finishedAtMs)
  local keepMs = shard.retentionMs(state)
  return keepMs and math.ceil((finishedAtMs + keepMs) / 1000) * 1000 or math.huge
end

return shard
