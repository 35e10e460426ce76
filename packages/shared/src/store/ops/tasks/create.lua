#!lua
-- Stores new tasks, and with `replaces` also takes the place of stored ones. A full Redis refuses it. It is then run again
-- with `allow-oom` and `storeIsFull`, only to recognise repeats. Attached are the requests' contents, and then their large payloads.
local record = require("record")
local replaced = require("replaced")
local requests = require("requests")
local shards = require("shard")
local spread = require("spread")

return requests.script(function(tasks, old, request, index)
  local shard, nowMs = tasks.shard, tasks.shard.nowMs
  local refusal = not request.isDryRun and shards.refusal(shard, request.queueVersion, not request.needsNoCopy)
  if refusal then return refusal end
  if requests.versionDiffers(request, old) then return "version-differs" end

  local content, runAtMs, createdAtMs = shard.attached(index), request.runAtMs or nowMs + request.delayMs, nowMs
  if old and old.closesId and not request.replaces then return "duplicate" end
  -- A request that has a key has the same nonce each time. A cancel frees the id for every other.
  local madeIt = old and record.nonceOf(old.content) == record.nonceOf(content)
  if madeIt or (old and old.state ~= "cancelled") then
    local same = record.digestOf(old.content) == record.digestOf(content)
    if not request.replaces then return same and "duplicate" or "id-in-use" end
    if same and madeIt then return "unchanged" end
    local isAsAsked = (not old.moved or old.runAtMs == runAtMs) and old.priority == (request.forRules or {}).priority
    if same and request.runAtMs and not old.cancelAsked and isAsAsked then
      return "unchanged"
    end
    -- A debounce: until something starts, `createdAt` stays that of the first request, and `maxWait` counts from it.
    if old.state == "scheduled" and old.attemptsEnded == 0 and not old.inAttempt then
      createdAtMs = old.createdAtMs
      if request.maxWaitMs then runAtMs = math.min(runAtMs, math.max(old.runAtMs, createdAtMs + request.maxWaitMs)) end
    end
  end

  if request.needsEndpoint and not require("endpoints").hostOf(shard, request.id) then return "no-target" end
  if request.isDryRun then return "created" end
  if request.waiting and require("waiter").isTooLate(shard, request.waiting) then return "too-late" end
  if request.storeIsFull then return "store-full" end
  if request.queueIsFull and not (old and old.finishedAtMs == 0) then return "queue-full" end
  local task = record.newTask(request.id, request.version, runAtMs, createdAtMs, content)
  if request.expiresAfterMs then task.expiresAfterMs = request.expiresAfterMs end
  if request.forRules then tasks:extend(task, request.forRules) end
  spread.place(shard, task, task.id)
  if request.payloadAt then task.payloadApart, task.newPayload = true, shard.attached(request.payloadAt) end
  if old and (old.inAttempt or old.blockedUntilMs > 0) then replaced.inherit(task, old, require("attempts").leaseOf(tasks, old)) end
  if request.waiting then require("waiter").begin(tasks, task, request.waiting, old) else tasks:save(task) end
  return old and request.replaces and (old.finishedAtMs == 0 and "replaced" or "revived") or "created"
end)
