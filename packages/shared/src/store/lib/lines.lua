-- A due task whose host has used up its share of slots is parked, out of the way of the queue's other tasks. It is then
-- in `parked` by its due time, as it was in `due`, and in `lines` by its host and that time.
-- keys: parked lines parking
local clock = require("clock")
local hosts = require("hosts")
local key = require("keys")
local shard = require("shard")
local visits = require("visits")

local REMIND_EVERY_MS = 15000
local TIME_DIGITS = 15

local lines = { REMINDERS = shard.queue .. ":parked" }

local function entryOf(host, dueAtMs, id) return host .. "\0" .. string.format("%015.0f", dueAtMs) .. id end

local function entriesFrom(from, to, count) return redis.call("ZRANGE", key.lines, from, to, "BYLEX", "LIMIT", 0, count) end

-- Answers the id, the due time and the host.
local function read(entry)
  local host, timeAt = string.match(entry, "^(%Z*)%z()")
  return string.sub(entry, timeAt + TIME_DIGITS), string.sub(entry, timeAt, timeAt + TIME_DIGITS - 1), host
end

-- The tasks at the front of a host's line, each as its id and its due time.
function lines.first(host, count)
  local first = {}
  for index, entry in ipairs(entriesFrom("[" .. host .. "\0", "(" .. host .. "\1", count)) do first[index] = { read(entry) } end
  return first
end

function lines.exists(host) return #lines.first(host, 1) > 0 end

-- The first task of the line that follows this host's, or with no host of the first line.
function lines.firstAfter(host)
  local entry = entriesFrom(host and "[" .. host .. "\1" or "-", "+", 1)[1]
  if entry then return read(entry) end
end

-- Up to twice the usual wait, so that shards which were parked together are not reminded of together.
function lines.nextReminderMs()
  return clock.nowMs + REMIND_EVERY_MS + tonumber(string.sub(redis.sha1hex(key.lines), 1, 6), 16) % REMIND_EVERY_MS
end

-- Each item has an `id`, a `dueAtMs` and a `host`.
function lines.add(items)
  local byTime, byHost = {}, {}
  for index, item in ipairs(items) do
    byTime[2 * index - 1], byTime[2 * index] = item.dueAtMs, item.id
    byHost[2 * index - 1], byHost[2 * index] = 0, entryOf(item.host, item.dueAtMs, item.id)
  end
  redis.call("ZADD", key.parked, unpack(byTime))
  redis.call("ZADD", key.lines, unpack(byHost))
  -- It lists the partition's queues that have lines, each with the host after which its reminders go on.
  redis.call("HSETNX", key.parking, shard.queue, "start")
  visits.request(lines.REMINDERS, lines.nextReminderMs())
end

-- Takes out those of these tasks that are parked. `contents` has each one's, as it was stored.
function lines.remove(ids, contents)
  local entries = {}
  for index, dueAtMs in ipairs(redis.call("ZMSCORE", key.parked, unpack(ids))) do
    for _, host in ipairs(dueAtMs and hosts.everOf(contents[ids[index]]) or {}) do
      entries[#entries + 1] = entryOf(host, dueAtMs, ids[index])
    end
  end
  if #entries == 0 then return end
  redis.call("ZREM", key.parked, unpack(ids))
  redis.call("ZREM", key.lines, unpack(entries))
  if not shard.hasLines() then
    redis.call("HDEL", key.parking, shard.queue)
    visits.set(lines.REMINDERS, math.huge)
  end
end

-- For a caller that has reason to think that no worker knows of the lines.
function lines.remindWithin(ms)
  if shard.hasLines() then visits.request(lines.REMINDERS, clock.nowMs + ms) end
end

return lines
