#!lua flags=allow-oom
-- Erases finished tasks that are past their retention, oldest first. With `earlyToMs`, it erases instead the
-- succeeded and cancelled ones that finished by then.
local clock = require("clock")
local key = require("keys")
local nextVisit = require("next-visit")
local shard = require("shard")
local tasks = require("tasks")
local windows = require("windows")

local nowMs, input = clock.nowMs, shard.input
local ids = {}
for _, state in ipairs(input.earlyToMs and { "succeeded", "cancelled" } or nextVisit.FINISHED_STATES) do
  local toMs = input.earlyToMs or (shard.retentionMs(state) and nowMs - shard.retentionMs(state))
  if toMs and #ids < input.limit then
    for _, id in ipairs(redis.call("ZRANGE", key[state], "-inf", toMs, "BYSCORE", "LIMIT", 0, input.limit - #ids)) do
      ids[#ids + 1] = id
    end
  end
end
tasks.loadAll(ids)
for _, id in ipairs(ids) do tasks.erase(tasks.loaded[id]) end
if #ids > 0 then
  tasks.commit()
  nextVisit.plan(windows.read())
end
return #ids
