-- When a task's hours let it start.
local record = require("record")
local spread = require("spread")
local timers = require("timers")
local zones = require("zones")

local MINUTE_MS, DAY_MS = 60000, 86400000
local EVERY_DAY, NONE = 127, {}
-- By then a poller has supplied the zone.
local WITHOUT_ZONE_MS = 1000

local openings = {}

-- `from` and `to` are minutes of the day, and `days` has a bit for each, from Monday on.
local function combined(tasks, task)
  local shard = tasks.shard
  local own, ofGroup, ofQueue = task.hours or NONE, task.arrival and require("groups").of(tasks, task.id).hours or NONE, shard.settings.hours or NONE
  local hours = {}
  for _, name in ipairs({ "from", "to", "days", "zone" }) do hours[name] = own[name] or ofGroup[name] or ofQueue[name] end
  return hours.zone and (hours.from or hours.days) and hours
end

-- The first stretch that has not ended at this wall time.
local function stretchAt(hours, wallMs)
  local from, to = hours.from or 0, hours.to or 1440
  local today = math.floor(wallMs / DAY_MS)
  for day = today - 1, today + 7 do
    local endMs = day * DAY_MS + (to < from and to + 1440 or to) * MINUTE_MS
    -- Day 0 was a Thursday.
    if endMs > wallMs and bit.band(hours.days or EVERY_DAY, 2 ^ ((day + 3) % 7)) ~= 0 then return day * DAY_MS + from * MINUTE_MS, endMs end
  end
end

-- The first moment from `atMs` on at which the zone's clocks show a time within the hours, and how long they then go on.
local function firstOpen(hours, zone, atMs)
  for _, period in ipairs(zone.periods) do
    if atMs < period.untilMs then
      local fromMs, toMs = stretchAt(hours, atMs + period.offsetMs)
      local opensAtMs = math.max(atMs, fromMs - period.offsetMs)
      if opensAtMs < period.untilMs then return opensAtMs, toMs - period.offsetMs - opensAtMs end
      atMs = period.untilMs
    end
  end
end

-- Nil where they do not hold it. A time that is too far off for the zone's table is looked at when it has come.
function openings.of(tasks, task, isStarting)
  local shard, hours = tasks.shard, combined(tasks, task)
  if not hours then return end
  local atMs, zone = math.max(task.dueAtMs, task.letGoAtMs or 0, shard.nowMs), zones.read(shard, hours.zone)
  if not zone then return (isStarting or atMs <= shard.nowMs + WITHOUT_ZONE_MS) and atMs + WITHOUT_ZONE_MS or nil end
  local opensAtMs, forMs = firstOpen(hours, zone, atMs)
  -- Spread to the very end of a stretch, a task could miss it every day.
  if opensAtMs and opensAtMs > atMs then return opensAtMs + spread.offsetMs(shard, task, task.id, math.ceil(forMs / 2)) end
  local isSpread = not isStarting and task.opensAtMs and task.opensAtMs > atMs and task.opensAtMs <= atMs + (shard.settings.spreadMs or 0)
  return isSpread and task.opensAtMs or nil
end

-- Lines sort by their names, so the first is the next to be woken. A task that expires sooner is woken for that.
function openings.lineUp(tasks, task)
  -- Its group may have let it go since its hours were changed.
  task.opensAtMs = task.arrival and task.opensAtMs > tasks.shard.nowMs and (openings.of(tasks, task) or tasks.shard.nowMs) or task.opensAtMs
  local wakeAtMs = math.min(task.opensAtMs, record.expiresAtMs(task, tasks.shard.settings) + 1)
  if wakeAtMs <= tasks.shard.nowMs then return end
  tasks:waitInLine(task, "hours", string.format("%015.0f", wakeAtMs))
  timers.request(tasks.shard, "hours", wakeAtMs)
end

-- Has the poller go through "all" of the shard's waiting tasks, or the "overdue" ones, and place each anew.
-- One that is going through all of them goes round again, since a stream of changes would otherwise keep it at its start.
function openings.review(shard, which)
  local stored = redis.call("GET", shard.key.hours_review)
  if stored and which == "overdue" then return end
  local review = stored and cjson.decode(stored)
  if review and not review.toMs then review.goesAgain = true else review = { set = 1, toMs = which == "overdue" and shard.nowMs or nil } end
  redis.call("SET", shard.key.hours_review, cjson.encode(review))
  timers.request(shard, "hours", shard.nowMs)
end

return openings
