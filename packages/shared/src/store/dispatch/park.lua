#!lua
-- Moves claimed tasks to their hosts' lines, which frees the window for other hosts' tasks. With `onlyJoins` it opens
-- no new line. Answers, for each ref, whether its task is parked.
-- keys: records claimed
local hosts = require("hosts")
local key = require("keys")
local lines = require("lines")
local nextVisit = require("next-visit")
local record = require("record")
local shard = require("shard")
local windows = require("windows")

local REMIND_AFTER_JOIN_MS = 2000
local input = shard.input

local mayJoin = {}
local function accepts(host)
  if mayJoin[host] == nil then mayJoin[host] = not input.onlyJoins or lines.exists(host) end
  return mayJoin[host]
end

local claimedAtMs = redis.call("ZMSCORE", key.claimed, unpack(input.ids))
local parkedAtMs = redis.call("ZMSCORE", key.parked, unpack(input.ids))
local replies, items, ids = {}, {}, {}
for index, bytes in ipairs(redis.call("HMGET", key.records, unpack(input.ids))) do
  replies[index] = parkedAtMs[index] and "parked"
  if claimedAtMs[index] then
    local version, contentAt = record.peek(bytes)
    local id, host = input.ids[index], hosts.of(bytes, contentAt)
    if version == input.versions[index] and accepts(host) then
      items[#items + 1], ids[#ids + 1], replies[index] = { id = id, dueAtMs = claimedAtMs[index], host = host }, id, "parked"
    end
  end
end

if #ids > 0 then
  redis.call("ZREM", key.claimed, unpack(ids))
  lines.add(items)
  -- These never reach a worker, and the one that knew of their line may have died.
  if input.onlyJoins then lines.remindWithin(REMIND_AFTER_JOIN_MS) end
  windows.refillIfDrained()
  if redis.call("EXISTS", key.claimed) == 0 and not (windows.read() or {}).fullAtMs then
    -- Or the poller would come back only to find that no claim is left to watch.
    windows.remove()
    nextVisit.plan(nil)
  end
end
return replies
