#!lua flags=allow-oom
-- Notes that every partition has a version of a queue. After a deletion, that frees the name.
-- keys: queues queue_names queues_to_copy
local key = require("keys")

local name, version, deleted = ARGV[1], ARGV[2], ARGV[3] == "1"
local stored = redis.call("HGET", key.queues, name)
if stored and string.match(stored, "^%d+") ~= version then return "changed" end
redis.call("ZREM", key.queues_to_copy, name)
if deleted then
  redis.call("HDEL", key.queues, name)
  redis.call("ZREM", key.queue_names, name)
end
return "noted"
