#!lua flags=allow-oom
-- Stores a queue's document under another key, unless it has changed. Its version stays, since its content does.
-- keys: queues
local key = require("keys")

local name, old, new = ARGV[1], ARGV[2], ARGV[3]
if redis.call("HGET", key.queues, name) ~= old then return "changed" end
redis.call("HSET", key.queues, name, new)
return "resealed"
