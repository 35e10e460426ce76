-- The fast path. Nearly every task starts once and succeeds, and these two steps do that without making a table for
-- it. They decline any other record, and first-attempt.test.ts holds them to the bytes of the general path.
-- keys: records due claimed running succeeded
local clock = require("clock")
local key = require("keys")
local layout = require("layout")
local server = require("server")
local shard = require("shard")
local visits = require("visits")

local nowMs, head, status, states = clock.nowMs, layout.head, layout.status, layout.states
local OPEN = states.running + layout.mark.isOpen
local IN_FIRST_ATTEMPT = layout.flag.hasStatus + layout.flag.inAttempt

-- Reused for each record.
local task = { finishedAtMs = 0, expiryFromMs = 0, blockedUntilMs = 0, attemptsEnded = 0, interruptions = 0, endCode = 0, historyBytes = 0 }
local ids, fields, dueAtMs, opened = {}, {}, {}, 0

-- `tokens` has the token of each id that has taken this path.
local firstAttempt = { tokens = {} }

local function keep(id, bytes)
  local count = #ids + 1
  ids[count], fields[2 * count - 1], fields[2 * count], firstAttempt.tokens[id] = id, id, bytes, task.token
  return bytes
end

-- Each answers the new record, or false. With no `version`, any will do.
function firstAttempt.start(id, bytes, version, token, dueByMs)
  local contentAt = head.read(bytes, 1, task)
  if task.stateCode ~= states.scheduled or task.flags ~= 0 or (version and task.version ~= version) then return false end
  if task.runAtMs > dueByMs or task.runAtMs + (shard.settings.expiresAfterMs or math.huge) < nowMs then return false end
  task.stateCode, task.flags, task.dueAtMs, task.token = states.running, IN_FIRST_ATTEMPT, task.runAtMs, token
  dueAtMs[id] = task.runAtMs
  if shard.settings.pull then task.stateCode, opened = OPEN, opened + 1 end
  return keep(id, head.write(task) .. status.write(task) .. string.sub(bytes, contentAt))
end

function firstAttempt.succeed(id, bytes, token, attempt, isReport)
  local statusAt = head.read(bytes, 1, task)
  if (task.stateCode ~= states.running and task.stateCode ~= OPEN) or task.flags ~= IN_FIRST_ATTEMPT then return false end
  if shard.isSideQueue or shard.settings.hasOnSuccess then return false end
  local contentAt = status.read(bytes, statusAt, task)
  if task.token ~= token or task.historyBytes > 0 then return false end
  if task.stateCode == OPEN then opened = opened - 1 end
  task.stateCode = states.succeeded + (isReport and layout.mark.isReported or 0)
  task.flags, task.finishedAtMs = layout.flag.hasStatus, nowMs
  task.attemptsEnded, task.interruptions, task.historyBytes = task.attemptsEnded + 1, 0, #attempt
  return keep(id, head.write(task) .. status.write(task) .. attempt .. string.sub(bytes, contentAt))
end

-- Moves the kept tasks from the first of `fromSets` that holds them to `toSet`. Answers whether there were any.
local function commit(fromSets, toSet, score, visitAtMs)
  local left, entries = #ids, {}
  if left == 0 then return false end
  for _, set in ipairs(fromSets) do
    if left > 0 then left = left - server.remove(set, ids, dueAtMs) end
  end
  score = string.format("%.0f", score)
  for index, id in ipairs(ids) do entries[2 * index - 1], entries[2 * index] = score, id end
  redis.call("HSET", key.records, unpack(fields))
  redis.call("ZADD", toSet, unpack(entries))
  if opened ~= 0 then require("open-count").change(opened) end
  visits.request(shard.queue, visitAtMs)
  return true
end

function firstAttempt.commitStarts(leaseUntilMs)
  return commit({ key.claimed, key.due }, key.running, leaseUntilMs, leaseUntilMs)
end

function firstAttempt.commitSuccesses()
  return commit({ key.running }, key.succeeded, nowMs, shard.trimAtMs("succeeded", nowMs))
end

return firstAttempt
