#!lua flags=no-writes
-- Reads a stretch of a group's line, after `input.after` if there is one, and before it the group's next task. Each
-- comes as its entry and its id.
-- keys: records
local groupLine = require("group-line")
local groupState = require("group-state")
local key = require("keys")
local record = require("record")
local shard = require("shard")

local input = shard.input

local entries = groupLine.entries(input.group, input.count, input.after)
local nextId = groupState.read(input.group).next
if nextId then table.insert(entries, 1, groupLine.entryOf(record.decode(nextId, redis.call("HGET", key.records, nextId)))) end
for index, entry in ipairs(entries) do entries[index] = { entry, groupLine.idOf(entry) } end
return entries
