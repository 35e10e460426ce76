#!lua flags=no-writes
-- Describes `input.group`, or else the groups of a stretch of the shard's hash. Those come in the steps of a scan, each
-- with the cursor that led to it, and then comes the cursor that follows them.
local endpoints = require("endpoints")
local groupState = require("group-state")
local lines = require("lines")

local function describe(shard, name)
  local group = groupState.read(shard, name)
  local first = not group.next and lines.entries(shard, "group", name, 1)[1]
  local nextId = first and lines.read(first, "group") or group.next
  local endpoint, health = endpoints.of(shard, name), group.health
  return {
    name = name, unfinished = group.unfinished, pause = group.pause, own = group.own, nextId = nextId,
    sealed = endpoint or nil, stamp = groupState.stampOf(group, endpoint), failingSinceMs = health and health.sinceMs,
    open = group.probeAtMs > 0 and { sinceMs = health.openedMs, probeAtMs = group.probeAtMs } or nil,
  }
end

return function(shard, input)
  if input.group then return describe(shard, input.group) end
  local steps, cursor, seen = {}, input.cursor, 0
  repeat
    -- The smallest steps, so that a page can end after any group.
    local scanned, found = redis.call("HSCAN", shard.key.groups, cursor, "COUNT", 1), {}
    for at = 1, #scanned[2], 2 do
      if scanned[2][at] ~= "" then found[#found + 1] = describe(shard, scanned[2][at]) end
    end
    steps[#steps + 1], cursor, seen = { cursor = cursor, found = found }, scanned[1], seen + math.max(1, #found)
  until cursor == "0" or seen >= input.count
  return { steps = steps, cursor = cursor }
end
