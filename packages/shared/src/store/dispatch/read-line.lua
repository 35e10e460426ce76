#!lua flags=no-writes
-- Answers refs to the tasks at the front of a host's line. They stay there until they start.
-- keys: records
local hosts = require("hosts")
local key = require("keys")
local lines = require("lines")
local shard = require("shard")

local refs = {}
for index, task in ipairs(lines.first(shard.input.host, shard.input.count)) do
  local id, dueAtMs = unpack(task)
  refs[index] = hosts.ref(id, redis.call("HGET", key.records, id), dueAtMs, shard.input.host)
end
return table.concat(refs, "\n")
