-- How many open attempts each queue has in this partition. No worker holds their permits, so a concurrency counts these.
-- keys: open_counts
local key = require("keys")
local shard = require("shard")

local openCount = {}

function openCount.change(by)
  if redis.call("ZINCRBY", key.open_counts, by, shard.queue) == "0" then redis.call("ZREM", key.open_counts, shard.queue) end
end

return openCount
