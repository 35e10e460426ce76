-- When a start or a finish lets a group's next task go, this gives it to the same worker, which saves it the trip
-- through the poller and Kafka.
local attempts = require("attempts")
local claims = require("claims")
local constants = require("constants")
local groups = require("groups")
local host = require("host")
local priorities = require("priorities")
local record = require("record")
local refs = require("refs")
local sorted = require("sorted")
local timers = require("timers")

local MOST_FOLLOWERS = constants.SCRIPT_TASKS / 2
local MOST_LOOKED_AT = 4 * constants.SCRIPT_TASKS

local successors = {}

-- Begins the task that follows one whose attempt has ended, in the same slot of the worker. Answers its id and record.
function successors.begin(tasks, endedId, request)
  local id = groups.settle(tasks, groups.of(tasks, endedId)).next
  local started = id and attempts.begin(tasks, id, request)
  return started and { id, started } or false
end

-- The same answer again, for a `finish` that is repeated because its reply was lost.
function successors.findBegun(tasks, endedId, request)
  local shard, prefix, cache = tasks.shard, string.match(endedId, "^.-\31"), tasks.ofRules
  cache.successors = cache.successors
    or redis.call("ZRANGE", shard.key.running, shard.nowMs + request.leaseMs, "-inf", "BYSCORE", "REV", "LIMIT", 0, MOST_LOOKED_AT)
  for _, id in ipairs(cache.successors) do
    local task = string.sub(id, 1, #prefix) == prefix and tasks:get(id)
    local isOurs = task and task.state == "running" and task.token == request.token and not task.leaseUntilMs
    if isOurs and host.of(shard, id, task.content) == request.slotFor then return { id, attempts.lease(tasks, task, request) } end
  end
  return false
end

-- A group with room for several gets refs to those behind its next too. They stay in line, and `start` takes them in order.
local function inviteFollowers(tasks, group, atMs, found)
  if tasks.shard.settings.bundle or group.probeAtMs > 0 then return end
  local nowMs, count = tasks.shard.nowMs, math.min(group.concurrency - group.running - 1, MOST_FOLLOWERS - #found)
  if group.pace then
    count = math.min(count, math.floor((nowMs - math.max(group.nextStartMs, nowMs - group.pace.catchUpMs)) / group.pace.intervalMs))
  end
  for _, id in ipairs(count > 0 and tasks:firstInLine("group", group.name, count) or {}) do
    if tasks:get(id).dueAtMs > nowMs then return end
    found[#found + 1] = refs.to(tasks.shard, tasks:get(id), atMs)
  end
end

-- How many claims it may make at this priority. None while tasks that come first wait for the poller, or busy groups would keep those out.
local function roomAt(shard, priority, window)
  for _, other in ipairs(priorities.inUse(shard)) do
    if other <= priority and #sorted.upTo(priorities.key(shard, "due", other), shard.nowMs - 1, 1) > 0 then return 0 end
  end
  return shard.isPaused and 0 or window.size * claims.SHARE_AHEAD - claims.count(shard, priority)
end

-- Claims the tasks that this script has let go, and answers their refs. Call it just before the commit.
function successors.claim(tasks)
  local shard, found, windows, room, oldestMs = tasks.shard, {}, nil, {}, math.huge
  for _, group in ipairs(groups.opened(tasks)) do
    local task = groups.settle(tasks, group).hasNewNext and group.next and tasks:get(group.next)
    local atMs = task and math.max(record.startAtMs(task), task.opensAtMs or 0) or math.huge
    if atMs <= shard.nowMs + constants.CLAIM_AHEAD_MS then
      local priority = priorities.of(task)
      windows = windows or claims.readWindows(shard)
      local window = windows[priority] or claims.newWindow(shard)
      room[priority] = (room[priority] or roomAt(shard, priority, window)) - 1
      if room[priority] >= 0 then
        oldestMs, task.isClaimed, found[#found + 1] = math.min(oldestMs, atMs), true, refs.to(shard, task, atMs)
        if atMs <= shard.nowMs then inviteFollowers(tasks, group, atMs, found) end
        if not windows[priority] then
          windows[priority] = window
          claims.writeWindow(shard, priority, window)
          timers.request(shard, "tasks", window.lapseAtMs)
        end
      end
    end
  end
  if #found == 0 then return end
  timers.request(shard, "stall", claims.stallAtMs(shard, oldestMs))
  return table.concat(found, "\n")
end

return successors
