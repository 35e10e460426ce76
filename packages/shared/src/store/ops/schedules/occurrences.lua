-- What the scripts for schedules share: making a schedule's tasks, and asking the poller to look at the next.
local record = require("record")
local sorted = require("sorted")
local spread = require("spread")
local timers = require("timers")

local occurrences = {}

-- What follows a stored schedule's head.
function occurrences.contentOf(stored) return string.sub(stored, string.find(stored, "\n", 1, true) + 1) end

-- Creates those of `request.occurrences` that are not stored, and answers how many that were.
function occurrences.create(tasks, request, content)
  local shard, created = tasks.shard, 0
  local payload = request.hasLargePayload and redis.call("HGET", shard.key.schedules, record.payloadField(request.id))
  tasks:fetch(request.occurrences)
  for _, run in ipairs(request.occurrences) do
    -- A schedule that was deleted and made again, or backfilled, may name a time that has had its task.
    if not tasks:get(run.id) then
      local task = record.newTask(run.id, run.version, run.atMs, shard.nowMs, run.identity .. content)
      task.expiresAfterMs = request.expiresAfterMs
      if request.forRules then tasks:extend(task, request.forRules) end
      if payload then task.payloadApart, task.newPayload = true, payload end
      if not run.isTriggered then spread.place(shard, task, request.id) end
      tasks:save(task)
      created = created + 1
    end
  end
  return created
end

-- A backlog takes its turn behind whatever else is due in this partition.
function occurrences.setTimer(shard)
  local atMs = math.max(sorted.firstScore(shard.key.upcoming), shard.nowMs)
  timers.request(shard, "schedules", atMs)
  timers.set(shard, "schedules", atMs)
end

return occurrences
