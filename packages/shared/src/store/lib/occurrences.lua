-- Makes the tasks of a schedule.
-- keys: schedules
local clock = require("clock")
local key = require("keys")
local record = require("record")
local spread = require("spread")
local tasks = require("tasks")

local occurrences = {}

-- What follows a stored schedule's head.
function occurrences.contentOf(stored) return string.sub(stored, string.find(stored, "\n", 1, true) + 1) end

-- Creates those of `request.occurrences` that are not stored, and answers how many that were.
function occurrences.create(request, content)
  local payload = request.hasLargePayload and redis.call("HGET", key.schedules, record.payloadField(request.id))
  local created = 0
  for _, run in ipairs(request.occurrences) do
    -- A schedule that was deleted and made again, or backfilled, may name a time that has had its task.
    if not tasks.get(run.id) then
      local task = record.newTask(run.id, run.version, run.atMs, clock.nowMs, run.identity .. content)
      task.expiresAfterMs = request.expiresAfterMs
      if payload then task.payloadApart, task.newPayload = true, payload end
      if not run.isTriggered then spread.place(task, request.id) end
      tasks.save(task)
      created = created + 1
    end
  end
  return created
end

return occurrences
