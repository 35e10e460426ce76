#!lua
-- Creates occurrences of a schedule, and leaves the schedule as it is. Answers how many were not stored yet.
-- keys: schedules
local key = require("keys")
local occurrences = require("occurrences")
local shard = require("shard")
local tasks = require("tasks")

local request = shard.input
local stored = redis.call("HGET", key.schedules, request.id)
if not stored then return 0 end

-- The payload may have been replaced since the caller read it.
request.hasLargePayload = true
tasks.loadAll(tasks.idsOf(request.occurrences))
local created = occurrences.create(request, occurrences.contentOf(stored))
tasks.commit()
return created
