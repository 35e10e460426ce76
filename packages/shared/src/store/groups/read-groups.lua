#!lua flags=no-writes
-- Describes `input.group`, or else the groups of a stretch of the shard's hash. Those come in the steps of a scan, each
-- with the cursor that led to it, and then comes the cursor that follows them.
-- keys: groups
local groupLine = require("group-line")
local groupState = require("group-state")
local key = require("keys")
local shard = require("shard")

local input = shard.input

local function describe(name)
  local group = groupState.read(name)
  return { name, group.unfinished, group.isPaused, group.own, group.next or groupLine.first(name, 1)[1] or false }
end

if input.group then return describe(input.group) end

local steps, cursor, seen = {}, input.cursor, 0
repeat
  -- The smallest steps, so that a page can end after any group.
  local scanned, found = redis.call("HSCAN", key.groups, cursor, "COUNT", 1), {}
  for at = 1, #scanned[2], 2 do
    if scanned[2][at] ~= "" then found[#found + 1] = describe(scanned[2][at]) end
  end
  steps[#steps + 1], cursor, seen = { cursor, found }, scanned[1], seen + math.max(1, #found)
until cursor == "0" or seen >= input.count
return { steps, cursor }
