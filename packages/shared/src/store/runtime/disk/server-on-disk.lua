-- server.lua, for Kvrocks.
local position = require("position")
local sortedSet = require("sorted-set")

local server = { CALL_COST = 3 }

server.remove = sortedSet.remove

function server.page(key, fromScore, afterMember, toScore, count)
  local from = afterMember and position.after(position.of(fromScore, afterMember)) or position.of(fromScore)
  return position.toReply(sortedSet.read(key, from, position.ofScoreBound(toScore, true), count), true)
end

function server.pageBack(key, toScore, beforeMember, fromScore, count)
  local to = beforeMember and position.of(toScore, beforeMember) or position.of(toScore + 1)
  return position.toReply(require("section").readReversed(sortedSet.onlySection(key), position.of(fromScore), to, count), true)
end

function server.countSteps(key, ...) require("count-steps")(sortedSet.open(key), ...) end

return server
