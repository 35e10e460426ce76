#!lua flags=allow-oom
-- Ends the expired tasks at the front of a pull queue's shard, which would otherwise wait for a take to find them.
local clock = require("clock")
local ending = require("ending")
local key = require("keys")
local pull = require("pull")
local shard = require("shard")
local tasks = require("tasks")
local visits = require("visits")

local nowMs, settings = clock.nowMs, shard.settings
local FRONT = 64

local ids = settings.pull and not settings.paused and redis.call("ZRANGE", key.due, 0, FRONT - 1) or {}
tasks.loadAll(ids)
local expired, nextMs = 0, math.huge
for _, id in ipairs(ids) do
  local task = tasks.loaded[id]
  local atMs = math.max(shard.expiresAtMs(task), task.blockedUntilMs)
  if atMs < nowMs and ending.noticeBytes <= shard.input.maxBytes then
    ending.expire(task)
    expired = expired + 1
  else
    nextMs = math.min(nextMs, atMs)
  end
end

ending.commitNotices()
tasks.commit(true)
-- Others have come to the front. They go behind whatever else is due in this partition.
visits.set(pull.EXPIRY_VISITS, expired > 0 and nowMs + 1 or pull.expiryVisitMs(nextMs))
return expired
