-- Chooses each group's next task again after any change to the group, before the script ends.
local constants = require("constants")
local groupIds = require("group-ids")
local groupState = require("group-state")
local lines = require("lines")

local ARRIVALS = 2 ^ 40
-- After a group has stopped being ordered, this many of its tasks go back to their places in one script.
local MOST_RETURNS = 16

local groups = {}

-- The groups that this script has opened, in that order and by name. One that `isUnsettled` may have the wrong `next`.
function groups.opened(tasks)
  tasks.ofRules.group = tasks.ofRules.group or {}
  return tasks.ofRules.group
end

function groups.open(tasks, name)
  local opened = groups.opened(tasks)
  if not opened[name] then
    opened[name] = groupState.read(tasks.shard, name)
    opened[#opened + 1] = opened[name]
  end
  return opened[name]
end

function groups.of(tasks, id) return groups.open(tasks, string.match(id, "^[^\31]*")) end

-- In a group that is not ordered, only an interrupted attempt does, since its worker may yet take it up again. One that rode
-- in another's request keeps its place behind that.
local function staysFirst(task, group, nowMs)
  if task.rides then return false end
  if task.inAttempt then return group.ordered or task.dueAtMs <= nowMs end
  return task.staysFirst and group.ordered and task.state == "scheduled"
end

local function isUnfinished(state) return state == "scheduled" or state == "running" end

function groups.noteChange(tasks, task, old)
  local shard, id = tasks.shard, (task or old).id
  local group, wasUnfinished = groups.of(tasks, id), old and isUnfinished(old.savedState)
  if not (task and old) then groupIds[task and "add" or "remove"](shard.key, shard.queue, id) end
  if wasUnfinished then group.unfinished = group.unfinished - 1 end
  if old and old.takesSlot then group.running = group.running - 1 end
  if group.next == id then group.next = nil end
  group.isUnsettled = true
  if not task then return end
  if group.pauseOnDead and wasUnfinished and task.state == "dead" then require("health").pause(tasks, group, "dead") end

  -- It orders tasks that are due together. A replacement inherits it.
  task.arrival = task.arrival or wasUnfinished and old.arrival or redis.call("INCR", shard.key.last_arrival) % ARRIVALS
  task.staysFirst, task.hasJustJoined, task.isInLooseGroup = staysFirst(task, group, shard.nowMs), true, not group.ordered
  -- The attempt of a task that this one replaced keeps its slot, until it reports or its lease lapses.
  -- A request counts once against a concurrency, but holds up a group that has room for one until all of it has ended.
  task.takesSlot = task.state == "running" and not (task.rides and group.concurrency > 1) or task.blockedUntilMs > shard.nowMs
  if task.blockedUntilMs > shard.nowMs then groupState.wakeAt(shard, id, task.blockedUntilMs) end
  if task.takesSlot then group.running = group.running + 1 end
  if isUnfinished(task.state) then group.unfinished = group.unfinished + 1 end
  if task.state == "scheduled" and not task.line then tasks:waitInLine(task, "group", group.name) end
end

local function hasRoom(group, nowMs)
  return not group.pause and group.running < group.concurrency and groupState.freeAtMs(group) <= nowMs + constants.CLAIM_AHEAD_MS
end

-- It has a place from when its group was ordered.
local function isMisplaced(task, group, nowMs)
  return task.staysFirst and not staysFirst(task, group, nowMs) or task.opensAtMs and not (task.stepsAside or group.ordered)
end

-- The present next competes with whatever has joined the line.
local function firstOf(tasks, group)
  for _ = 1, MOST_RETURNS do
    local id, present = tasks:firstInLine("group", group.name, 1)[1], group.next and tasks:get(group.next)
    local task = id and tasks:get(id)
    if present and not (task and lines.placeInGroup(task) < lines.placeInGroup(present)) then task = present end
    if not (task and isMisplaced(task, group, tasks.shard.nowMs)) then return task end
    tasks:save(task)
  end
  group.returnsAtMs = tasks.shard.nowMs
end

-- Its time in `due` is when the group let it go. So its wait counts as nobody's lateness, and busy groups take turns.
-- Only the group's rate or breaker makes that later than now, so a clock that has gone back holds nothing up.
local function letGo(tasks, group, task)
  local nowMs, wasInLine = tasks.shard.nowMs, task.waitsOn == "group" and task.line
  local freeFromMs = wasInLine and not task.hasJustJoined and nowMs or math.min(task.letGoAtMs or 0, nowMs)
  local atMs = math.max(math.ceil(groupState.freeAtMs(group)), freeFromMs)
  local letGoAtMs = atMs > task.dueAtMs and atMs or nil
  if not wasInLine and letGoAtMs == task.letGoAtMs then return end
  task.letGoAtMs, group.hasNewNext = letGoAtMs, true
  tasks:wake(task)
end

function groups.settle(tasks, group)
  if not group.isUnsettled then return group end
  if group.health then require("health").review(tasks, group) end
  local first = hasRoom(group, tasks.shard.nowMs) and group.unfinished > 0 and firstOf(tasks, group)
  if group.next and group.next ~= (first and first.id) then tasks:waitInLine(tasks:get(group.next), "group", group.name) end
  if first then letGo(tasks, group, first) end
  group.next, group.isUnsettled = first and first.id or nil, false
  return group
end

-- The task's group, by the settings and the clock as they are now. They may have changed since its `next` was chosen.
function groups.checked(tasks, task)
  local group, nowMs = groups.of(tasks, task.id), tasks.shard.nowMs
  if group.next ~= task.id or not hasRoom(group, nowMs) or (task.letGoAtMs or 0) > nowMs or group.health then group.isUnsettled = true end
  return groups.settle(tasks, group)
end

-- Starts are one interval apart. One that comes a little late does not put off those that follow.
function groups.noteStart(tasks, task)
  local group = groups.of(tasks, task.id)
  if group.health then require("health").noteStart(tasks.shard, group) end
  if not group.pace then return end
  group.nextStartMs = math.max(group.nextStartMs, tasks.shard.nowMs - group.pace.catchUpMs) + group.pace.intervalMs
end

-- A breaker counts requests, and so no rider's failure. A request that left late puts off the next start.
function groups.noteResult(tasks, task, result)
  local group, atMs = groups.of(tasks, task.id), result.sentAtMs
  if group.health and result.kind == "succeeded" then require("health").clear(group) end
  local isFailure = result.kind == "retry" or result.reason == "exhausted"
  if group.breaker and isFailure and not task.rides then require("health").noteFailure(tasks.shard, group) end
  if not (group.pace and atMs) then return end
  group.nextStartMs = math.max(group.nextStartMs, math.min(atMs, tasks.shard.nowMs) - group.pace.catchUpMs + group.pace.intervalMs)
end

function groups.commit(tasks)
  for _, group in ipairs(groups.opened(tasks)) do groupState.write(tasks.shard, groups.settle(tasks, group)) end
end

return groups
