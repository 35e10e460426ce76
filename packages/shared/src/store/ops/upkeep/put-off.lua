#!lua flags=allow-oom
-- Puts one of a partition's timers off, if it is still there.
return function(partition, input) redis.call("ZADD", partition.key.timers, "XX", partition.nowMs + input.forMs, input.name) end
