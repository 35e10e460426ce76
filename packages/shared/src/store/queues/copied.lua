#!lua flags=allow-oom
-- Notes that every partition has a version of a queue. After a deletion, that frees the name and keeps its quota.
-- keys: queues queue_names queues_to_copy quotas
local key = require("keys")

local name, version, deleted, maxTasks = ARGV[1], ARGV[2], ARGV[3] == "1", ARGV[4]
local stored = redis.call("HGET", key.queues, name)
if stored and string.match(stored, "^%d+") ~= version then return "changed" end
redis.call("ZREM", key.queues_to_copy, name)
if deleted and stored then
  if maxTasks == "" then redis.call("HDEL", key.quotas, name) else redis.call("HSET", key.quotas, name, maxTasks) end
  redis.call("HDEL", key.queues, name)
  redis.call("ZREM", key.queue_names, name)
end
return "noted"
