-- When a group's request leaves, and how urgent it is. Both may change with any change to the group.
local constants = require("constants")
local groups = require("groups")
local lines = require("lines")
local record = require("record")

local MOST_READ, FIRST_FEW = 8 * constants.SCRIPT_TASKS, 8

local bundles = {}

-- One that has been sent before does not wait again.
function bundles.leavesAtMs(tasks, leader)
  local settings, group = tasks.shard.settings.bundle, groups.of(tasks, leader.id)
  if not (settings and settings.waitMs) or leader.token ~= record.NO_TOKEN then return 0 end
  local atMs = leader.dueAtMs + settings.waitMs
  if atMs <= tasks.shard.nowMs or group.unfinished < settings.max then return atMs end
  local last = tasks:entriesInLine("group", group.name, settings.max - 1)[settings.max - 1]
  return last and math.min(atMs, (select(2, lines.read(last, "group")))) or atMs
end

-- The leader waits with the priority of the most urgent task that will ride with it. Only a new leader reads them, and
-- a script that has read many looks no further than the first few.
local function lend(tasks, group, leader, changedIds, leavesAtMs)
  local settings, own = tasks.shard.settings.bundle, leader.priority or constants.DEFAULT_PRIORITY
  local priority, ids = settings and not group.hasNewNext and leader.lentPriority or own, {}
  local toMs, most = math.max(leavesAtMs, leader.dueAtMs, tasks.shard.nowMs), math.max(FIRST_FEW, MOST_READ - tasks.fetched)
  if settings and group.hasNewNext then ids = tasks:firstInLine("group", group.name, math.min(most, settings.max - 1), toMs) end
  if settings and not group.hasNewNext and group.unfinished <= settings.max then ids = changedIds or ids end
  tasks:fetch(ids)
  for _, id in ipairs(ids) do
    local rider = tasks:get(id)
    local isRiding = rider and rider.waitsOn == "group" and rider.dueAtMs <= toMs
    if isRiding then priority = math.min(priority, rider.priority or constants.DEFAULT_PRIORITY) end
  end
  local lent = priority < own and priority or nil
  if lent == leader.lentPriority then return end
  leader.lentPriority, leader.isClaimed = lent, nil
  if leader.waitsOn == "slots" then tasks:wake(leader) else tasks:rewrite(leader) end
end

function bundles.review(tasks)
  local shard, changedIn = tasks.shard, {}
  for _, id in ipairs(tasks.changedIds) do
    local name = string.match(id, "^(.-)\31") or ""
    changedIn[name] = changedIn[name] or {}
    table.insert(changedIn[name], id)
  end
  for _, group in ipairs(groups.opened(tasks)) do
    local leader = group.next and tasks:get(group.next)
    local leavesAtMs = leader and bundles.leavesAtMs(tasks, leader)
    local isOff = leader and not leader.line and leavesAtMs ~= leader.waitsUntilMs
    if isOff and (leader.waitsOn == "bundle" or leavesAtMs > record.startAtMs(leader)) then tasks:waitUntil(leader, leavesAtMs, "bundle") end
    if leader and shard.uses.priority then lend(tasks, group, leader, changedIn[group.name], leavesAtMs) end
  end
end

return bundles
