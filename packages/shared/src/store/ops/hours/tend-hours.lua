#!lua flags=allow-oom
-- Wakes the tasks whose hours have opened, by priority and then by time. After a change of hours, or a closing, it also goes
-- through the waiting tasks and places each anew. Both go a step at a time.
local constants = require("constants")
local lines = require("lines")
local openings = require("openings")
local priorities = require("priorities")
local server = require("server")
local Tasks = require("tasks")
local timers = require("timers")
local zones = require("zones")

local function wake(tasks, step)
  local ids = lines.upTo(tasks.shard, "hours", string.format("%015.0f", tasks.shard.nowMs), step)
  for index, entry in ipairs(ids) do ids[index] = lines.read(entry, "hours") end
  tasks:fetch(ids)
  for _, id in ipairs(ids) do tasks:save(tasks:get(id)) end
  return #ids
end

-- Those that are held come first, since a change may free them. Claimed ones are asked about at their start.
local function setsOf(review)
  local names = review.toMs and {} or { constants.LINES.hours.list }
  for _, priority in ipairs(constants.PRIORITIES) do names[#names + 1] = priorities.name("due", priority) end
  names[#names + 1], names[#names + 2] = constants.LINES.slots.list, constants.LINES.group.list
  return names
end

-- Answers how far it has got, or nothing at the end.
local function goOn(tasks, review, step)
  local sets, ids = setsOf(review), {}
  while #ids < step and sets[review.set] do
    local wanted = step - #ids
    local page = server.page(tasks.shard.key[sets[review.set]], review.fromMs or 0, review.afterId, review.toMs or "+inf", wanted)
    for at = 1, #page, 2 do ids[#ids + 1], review.afterId, review.fromMs = page[at], page[at], tonumber(page[at + 1]) end
    if #page < 2 * wanted then review.set, review.afterId, review.fromMs = review.set + 1, nil, nil end
  end
  tasks:fetch(ids)
  for _, id in ipairs(ids) do
    local task = tasks:get(id)
    if openings.of(tasks, task) ~= task.opensAtMs then tasks:save(task) end
  end
  return sets[review.set] and review or review.goesAgain and { set = 1 }
end

return function(shard, input)
  local tasks, stored = Tasks.open(shard), redis.call("GET", shard.key.hours_review)
  local woken = wake(tasks, input.step)
  local review = stored and goOn(tasks, cjson.decode(stored), input.step)
  if review then redis.call("SET", shard.key.hours_review, cjson.encode(review)) else redis.call("DEL", shard.key.hours_review) end
  tasks:commit()
  local first = lines.firstAfter(shard, "hours")
  local nextMs = review and 0 or first and tonumber((select(3, lines.read(first, "hours")))) or math.huge
  -- What is left goes behind whatever else is due in this partition.
  timers.set(shard, "hours", math.max(nextMs, shard.nowMs + 1))
  return { woken = woken, hasWorked = woken > 0 or stored ~= false, wantedZones = zones.wanted }
end
