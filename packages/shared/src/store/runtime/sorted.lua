-- The commonest calls on a sorted set.
local sorted = {}

-- Infinity if it is empty.
function sorted.firstScore(set) return tonumber(redis.call("ZRANGE", set, "0", "0", "WITHSCORES")[2]) or math.huge end

function sorted.upTo(set, score, count, ...) return redis.call("ZRANGE", set, "-inf", score, "BYSCORE", "LIMIT", "0", count, ...) end

function sorted.between(set, from, to, count) return redis.call("ZRANGE", set, from, to, "BYLEX", "LIMIT", "0", count) end

-- Infinity takes the member out.
function sorted.put(set, member, score)
  if score < math.huge then redis.call("ZADD", set, score, member) else redis.call("ZREM", set, member) end
end

-- For a set of counts, which keeps none that is 0.
function sorted.count(set, member, by)
  if by ~= 0 and redis.call("ZINCRBY", set, by, member) == "0" then redis.call("ZREM", set, member) end
end

return sorted
