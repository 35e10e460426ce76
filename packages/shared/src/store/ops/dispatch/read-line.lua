#!lua flags=no-writes
-- Answers refs to the tasks at the front of a host's line. They stay there until they start.
local lines = require("lines")
local refs = require("refs")

return function(shard, input) return refs.toParked(shard, lines.entries(shard, "slots", input.line, input.count)) end
