-- The store's clock, rounded down, so that nothing is due before its millisecond has begun. `micros` is the rest.
local time = redis.call("TIME")
local advancedMs = ARGV[1] ~= "" and tonumber(redis.call("GET", ARGV[1])) or 0
return { nowMs = time[1] * 1000 + math.floor(time[2] / 1000) + advancedMs, micros = time[2] % 1000 }
