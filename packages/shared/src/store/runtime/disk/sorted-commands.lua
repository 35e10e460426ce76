-- Redis's commands for sorted sets, as far as Belfry uses them, on sorted-set.lua.
local position = require("position")
local section = require("section")
local sortedSet = require("sorted-set")

local FIRST, LAST = position.FIRST, position.LAST

local CONDITIONS = {
  NX = function(old) return not old end,
  XX = function(old) return old end,
  GT = function(old, new) return not old or new > old end,
  LT = function(old, new) return not old or new < old end,
}

local commands = {}

function commands.ZADD(key, ...)
  local args, members, scores = { ... }, {}, {}
  local allows = CONDITIONS[args[1]]
  local countsChanged = args[allows and 2 or 1] == "CH"
  local skip = (allows and 1 or 0) + (countsChanged and 1 or 0)
  for index = 1, (#args - skip) / 2 do scores[index], members[index] = args[skip + 2 * index - 1], args[skip + 2 * index] end
  local added, changed = sortedSet.put(key, members, scores, allows)
  return added + (countsChanged and changed or 0)
end

function commands.ZREM(key, ...) return sortedSet.remove(key, { ... }) end

function commands.ZMSCORE(key, ...)
  local members, reply = { ... }, {}
  local found = sortedSet.find(key, members)
  for index, member in ipairs(members) do reply[index] = found[member] and position.scoreText(found[member]) or false end
  return reply
end

function commands.ZSCORE(key, member) return commands.ZMSCORE(key, member)[1] end

function commands.ZINCRBY(key, by, member)
  local score = (commands.ZSCORE(key, member) or 0) + by
  sortedSet.put(key, { member }, { score })
  return position.scoreText(position.of(score))
end

commands.ZCARD = sortedSet.size

-- It counts whole sections.
function commands.ZLEXCOUNT(key, from, to)
  local count = 0
  require("sections").inRange(sortedSet.open(key), position.ofLexBound(from, false), position.ofLexBound(to, true), function(one)
    count = count + section.size(one)
  end)
  return count
end

-- Answers how many to skip, and how many to read with those.
local function ranks(key, first, last)
  if first >= 0 and last >= 0 then return first, last + 1 end
  local size = commands.ZCARD(key)
  return math.max(0, first < 0 and size + first or first), math.max(0, (last < 0 and size + last or last) + 1)
end

local function range(key, first, last, ...)
  local args, from, to, skip, count = { ... }, FIRST, LAST, 0, math.huge
  local ofBound, isReversed, withScores
  for index, word in ipairs(args) do
    if word == "LIMIT" then skip, count = tonumber(args[index + 1]), args[index + 1] + args[index + 2] end
    ofBound = ofBound or word == "BYSCORE" and position.ofScoreBound or word == "BYLEX" and position.ofLexBound
    isReversed, withScores = isReversed or word == "REV", withScores or word == "WITHSCORES"
  end
  if ofBound then
    from, to = ofBound(isReversed and last or first, false), ofBound(isReversed and first or last, true)
  else
    skip, count = ranks(key, tonumber(first), tonumber(last))
  end
  local found = isReversed and section.readReversed(sortedSet.onlySection(key), from, to, count) or sortedSet.read(key, from, to, count)
  if skip == 0 then return found, withScores end
  local kept = {}
  for index = skip + 1, #found do kept[index - skip] = found[index] end
  return kept, withScores
end

function commands.ZRANGE(...) return position.toReply(range(...)) end

local function removeRange(key, ...)
  local found = range(key, ...)
  section.change(sortedSet.onlySection(key), found, {})
  return found
end

function commands.ZPOPMIN(key, count) return position.toReply(removeRange(key, 0, count - 1), true) end

function commands.ZREMRANGEBYSCORE(key, least, most) return #removeRange(key, least, most, "BYSCORE") end

function commands.ZREMRANGEBYRANK(key, first, last) return #removeRange(key, first, last) end

return commands
