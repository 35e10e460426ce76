#!lua
-- Creates occurrences of a schedule, and leaves the schedule as it is. Answers how many were not stored yet.
local occurrences = require("occurrences")
local Tasks = require("tasks")

return function(shard, request)
  local tasks, stored = Tasks.open(shard), redis.call("HGET", shard.key.schedules, request.id)
  local created = stored and occurrences.create(tasks, request, occurrences.contentOf(stored)) or 0
  tasks:commit()
  return created
end
