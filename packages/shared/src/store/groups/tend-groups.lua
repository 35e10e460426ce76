#!lua flags=allow-oom
-- The poller's turn at a shard's groups. It serves their timers, and after a change of `perGroup` it goes through all
-- groups, a step at a time. The field "" holds how far it has got.
-- keys: groups group_timers
local clock = require("clock")
local groups = require("groups")
local groupState = require("group-state")
local key = require("keys")
local shard = require("shard")
local tasks = require("tasks")
local visits = require("visits")

local nowMs, input = clock.nowMs, shard.input
local STEP, BETWEEN_STEPS_MS = 128, 1

local function review(name) groups.open(name).isUnsettled = true end

local names = redis.call("ZRANGE", key.group_timers, "-inf", nowMs, "BYSCORE", "LIMIT", 0, STEP)
if #names > 0 then redis.call("ZREM", key.group_timers, unpack(names)) end
for _, name in ipairs(names) do
  if not tasks.isGrouped(name) then
    review(name)
  elseif (input.tidyFromMs or 0) > nowMs then
    groupState.wakeAt(name, input.tidyFromMs)
  else
    -- Saving it frees the slot of the attempt that it replaced, if that one's lease has lapsed.
    local task = tasks.get(name)
    if task and task.takesSlot and task.state ~= "running" then tasks.save(task) end
  end
end

local cursor = redis.call("HGET", key.groups, "")
if cursor then
  local scanned = redis.call("HSCAN", key.groups, cursor, "COUNT", STEP)
  for at = 1, #scanned[2], 2 do
    if scanned[2][at] ~= "" then review(scanned[2][at]) end
  end
  cursor = scanned[1] ~= "0" and scanned[1]
  if cursor then redis.call("HSET", key.groups, "", cursor) else redis.call("HDEL", key.groups, "") end
end

tasks.commit(true)
local timerMs = tonumber(redis.call("ZRANGE", key.group_timers, 0, 0, "WITHSCORES")[2]) or math.huge
-- What is left goes behind whatever else is due in this partition.
visits.set(groupState.VISITS, math.max(cursor and 0 or timerMs, nowMs + BETWEEN_STEPS_MS))
return #groups.touched
