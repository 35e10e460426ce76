-- The store's clock, rounded down, so that nothing is due before its millisecond has begun. `micros` is the rest.
local time = redis.call("TIME")
return { nowMs = time[1] * 1000 + math.floor(time[2] / 1000), micros = time[2] % 1000 }
