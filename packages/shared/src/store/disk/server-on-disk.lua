-- lib/server.lua, for Kvrocks.
local position = require("position")
local sortedSet = require("sorted-set")

-- A call costs about three times what it does on Redis.
local server = { PATIENCE = 3 }

server.remove = sortedSet.remove

function server.page(key, fromScore, afterMember, toScore, count)
  local from = afterMember and position.after(position.of(fromScore, afterMember)) or position.of(fromScore)
  return position.toReply(sortedSet.read(key, from, position.ofScoreBound(toScore, true), count), true)
end

function server.countSteps(key, ...) require("count-steps")(sortedSet.open(key), ...) end

return server
