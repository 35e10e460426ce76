#!lua flags=allow-oom
-- Has the shard's claims and lines published again at once, for a caller that knows their refs to be lost.
local priorities = require("priorities")
local timers = require("timers")

return function(shard)
  if priorities.firstScore(shard, "claimed") < math.huge then timers.request(shard, "republish", shard.nowMs) end
  if redis.call("EXISTS", shard.key.parked) == 1 then timers.request(shard, "parked", shard.nowMs) end
end
