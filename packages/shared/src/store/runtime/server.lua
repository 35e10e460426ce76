-- What Redis and Kvrocks do in different ways. This is Redis's, and disk/server-on-disk.lua takes its place there.

-- `CALL_COST` is how many times as much a call costs as on Redis.
local server = { CALL_COST = 1 }

-- Answers how many of the members were there. For `due` and the sets of finished tasks, `_scores` has the score of each.
function server.remove(key, members, _scores) return redis.call("ZREM", key, unpack(members)) end

-- Lua's `<` follows the server's locale, and sorted sets order by bytes.
local function isAfter(member, other)
  for at = 1, math.min(#member, #other) do
    local difference = string.byte(member, at) - string.byte(other, at)
    if difference ~= 0 then return difference > 0 end
  end
  return #member > #other
end

-- By bisection, because a million tasks may share one score, and the entry itself may be gone.
local function firstRank(key, fromScore, afterMember)
  local low = redis.call("ZCOUNT", key, "-inf", string.format("(%.17g", fromScore))
  local high = afterMember and redis.call("ZCOUNT", key, "-inf", fromScore) or low
  while low < high do
    local middle = math.floor((low + high) / 2)
    if isAfter(redis.call("ZRANGE", key, middle, middle)[1], afterMember) then high = middle else low = middle + 1 end
  end
  return low
end

-- Up to `count` members with their scores, from `fromScore` to `toScore`. With `afterMember` they begin after that entry.
function server.page(key, fromScore, afterMember, toScore, count)
  local first = firstRank(key, fromScore, afterMember)
  local last = math.min(first + count, redis.call("ZCOUNT", key, "-inf", toScore)) - 1
  return last >= first and redis.call("ZRANGE", key, first, last, "WITHSCORES") or {}
end

-- The same backwards, from `toScore` down. With `beforeMember` they begin before that entry.
function server.pageBack(key, toScore, beforeMember, fromScore, count)
  local last = firstRank(key, beforeMember and toScore or toScore + 1, beforeMember) - 1
  local entry = beforeMember and last >= 0 and redis.call("ZRANGE", key, last, last, "WITHSCORES") or {}
  if entry[1] == beforeMember and tonumber(entry[2]) == toScore then last = last - 1 end
  local first, size = math.max(last - count + 1, firstRank(key, fromScore)), redis.call("ZCARD", key)
  return last >= first and redis.call("ZRANGE", key, size - 1 - last, size - 1 - first, "REV", "WITHSCORES") or {}
end

-- Adds to `counts` the entries in each step from `from` up to, but not including, `to`.
function server.countSteps(key, from, to, step, counts)
  local left = redis.call("ZCOUNT", key, from, to - 1)
  for index = 1, #counts do
    if left == 0 then return end
    local count = index == #counts and left or redis.call("ZCOUNT", key, from + (index - 1) * step, from + index * step - 1)
    counts[index], left = counts[index] + count, left - count
  end
end

return server
