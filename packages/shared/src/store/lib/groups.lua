-- Decides which task of a group may start. Only that one, the group's `next`, is in `due`. The others wait in the
-- group's line, where they cost the poller nothing. tasks.lua tells this module of every change to a grouped task.
-- keys: last_turn
local clock = require("clock")
local groupLine = require("group-line")
local groupState = require("group-state")
local key = require("keys")
local tasks = require("tasks")

local nowMs = clock.nowMs
local TURNS = 2 ^ 40
-- After a group has stopped being ordered, this many of its retries go back to their places in one script.
local MOST_RETURNS = 16

-- `touched` has the groups that this script has opened. Those with `isUnsettled` may have the wrong `next`.
local groups = { touched = {} }
tasks.groups = groups
local byName = {}
-- For each task, what its group has on record of it.
local filed = {}

function groups.open(name)
  if not byName[name] then
    byName[name] = groupState.read(name)
    groups.touched[#groups.touched + 1] = byName[name]
  end
  return byName[name]
end

function groups.of(id) return groups.open(string.match(id, "^[^\31]*")) end

function groups.noteLoaded(task)
  filed[task.id] = {
    entry = task.isLinedUp and groupLine.entryOf(task),
    takesSlot = task.takesSlot,
    turn = task.finishedAtMs == 0 and task.turn,
  }
end

local function unfile(group, id)
  local old = filed[id] or {}
  if old.entry then groupLine.remove(old.entry) end
  if old.takesSlot then group.running = group.running - 1 end
  if old.turn then group.unfinished = group.unfinished - 1 end
  if group.next == id then group.next = nil end
  filed[id], group.isUnsettled = nil, true
  return old
end

function groups.noteErased(id) unfile(groups.of(id), id) end

-- In a group that is not ordered, only an interrupted attempt does, since its worker may yet take it up again.
local function staysFirst(task, group)
  if task.inAttempt then return group.ordered or task.dueAtMs <= nowMs end
  return task.staysFirst and group.ordered and task.state == "scheduled"
end

function groups.noteChange(task)
  local group = groups.of(task.id)
  local old = unfile(group, task.id)
  -- Its turn orders tasks that are due together. A replacement inherits it.
  task.turn = task.turn or old.turn or redis.call("INCR", key.last_turn) % TURNS
  task.isLinedUp = task.state == "scheduled"
  task.staysFirst = staysFirst(task, group)
  -- The attempt of a task that this one replaced keeps its slot, until it reports or its lease lapses.
  task.takesSlot = task.state == "running" or task.blockedUntilMs > nowMs
  if task.blockedUntilMs > nowMs then groupState.wakeAt(task.id, task.blockedUntilMs) end

  groups.noteLoaded(task)
  local new = filed[task.id]
  new.hasJustJoined = true
  if new.entry then groupLine.add(new.entry) end
  if new.takesSlot then group.running = group.running + 1 end
  if new.turn then group.unfinished = group.unfinished + 1 end
end

local function hasRoom(group)
  return not group.isPaused and group.running < group.concurrency and group.nextStartMs <= nowMs + groupState.LEAD_MS
end

local function firstOf(group)
  for _ = 1, MOST_RETURNS do
    local id = groupLine.first(group.name, 1)[1]
    local task = id and tasks.get(id)
    if not (task and task.staysFirst) or staysFirst(task, group) then return task end
    tasks.save(task)
  end
  groupState.wakeAt(group.name, nowMs)
end

-- Its time in `due` is when the group let it go. So its wait counts as nobody's lateness, and busy groups take turns.
local function letGo(group, task)
  local file = filed[task.id]
  groupLine.remove(file.entry)
  group.next, file.entry = task.id, nil
  local atMs = math.max(math.ceil(group.nextStartMs), task.isLinedUp and not file.hasJustJoined and nowMs or 0)
  local isLater = atMs > math.max(task.dueAtMs, task.letGoAtMs or 0)
  if isLater then task.letGoAtMs = atMs end
  if not (isLater or task.isLinedUp) then return end
  task.isLinedUp, group.hasNewNext = false, true
  tasks.rewrite(task)
end

local function settle(group)
  -- The present one competes with whatever has joined the line.
  local before = group.next and tasks.get(group.next)
  if before then
    group.next, filed[before.id].entry = nil, groupLine.entryOf(before)
    groupLine.add(filed[before.id].entry)
  end
  local first = hasRoom(group) and group.unfinished > 0 and firstOf(group)
  if first then letGo(group, first) end
  if before and before ~= first then
    before.isLinedUp = true
    tasks.rewrite(before)
  end
  group.isUnsettled = false
end

function groups.settle(group)
  if group.isUnsettled then settle(group) end
end

function groups.settleAll()
  for _, group in ipairs(groups.touched) do groups.settle(group) end
end

-- By the settings as they are now, which may be newer than the choice of `next`.
function groups.isNext(task)
  local group = groups.of(task.id)
  if group.isUnsettled or group.next ~= task.id or not hasRoom(group) then settle(group) end
  return group.next == task.id
end

-- Starts are one interval apart. One that comes a little late does not put off those that follow.
function groups.noteStart(task)
  local group = groups.of(task.id)
  if not group.pace then return end
  group.nextStartMs = math.max(group.nextStartMs, nowMs - group.pace.catchUpMs) + group.pace.intervalMs
end

function groups.noteSend(task, atMs)
  local group = groups.of(task.id)
  if not group.pace then return end
  group.nextStartMs = math.max(group.nextStartMs, math.min(atMs, nowMs) - group.pace.catchUpMs + group.pace.intervalMs)
end

function groups.commit()
  groups.settleAll()
  for _, group in ipairs(groups.touched) do groupState.write(group) end
end

return groups
