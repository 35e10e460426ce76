-- Begins a shard's log. From then on filing.lua keeps it, and this adds the tasks that had finished before, a step at a time.
local constants = require("constants")
local filing = require("filing")
local server = require("server")
local shards = require("shard")
local Tasks = require("tasks")
local visits = require("visits")

local logs = {}

-- Takes a step if there is one left, and answers whether the log is whole.
function logs.complete(shard)
  local stored = not shard.uses.log and '{"set":1}' or redis.call("GET", shard.key.log_begun)
  if not stored then return true end
  shards.noteUse(shard, "log")
  local place, tasks, found = cjson.decode(stored), Tasks.open(shard), {}
  while visits.FINISHED_STATES[place.set] and #found < constants.SCRIPT_TASKS do
    local page = server.page(shard.key[visits.FINISHED_STATES[place.set]], place.score or 0, place.id, "+inf", constants.SCRIPT_TASKS)
    for at = 1, #page, 2 do found[#found + 1] = page[at] end
    place = #page < 2 * constants.SCRIPT_TASKS and { set = place.set + 1 } or { set = place.set, id = page[#page - 1], score = tonumber(page[#page]) }
  end
  tasks:fetch(found)
  for index, id in ipairs(found) do found[index] = tasks:get(id) end
  filing.addToLog(shard, found)
  local isWhole = not visits.FINISHED_STATES[place.set]
  if isWhole then redis.call("DEL", shard.key.log_begun) else redis.call("SET", shard.key.log_begun, cjson.encode(place)) end
  return isWhole
end

return logs
