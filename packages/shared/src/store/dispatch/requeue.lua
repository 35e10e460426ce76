#!lua flags=allow-oom
-- Puts attempts whose lease has lapsed back in `due`. That is an interruption, not a failure: the attempt keeps its
-- number, and its token, so that a worker which was only slow can still report.
local clock = require("clock")
local ending = require("ending")
local key = require("keys")
local nextVisit = require("next-visit")
local record = require("record")
local shard = require("shard")
local tasks = require("tasks")
local windows = require("windows")

local nowMs, input = clock.nowMs, shard.input
local MAX_INTERRUPTIONS = 10
local PROMPT_INTERRUPTIONS = 2

local ids = redis.call("ZRANGE", key.running, "-inf", nowMs, "BYSCORE", "LIMIT", 0, input.limit)
tasks.loadAll(ids)
for _, id in ipairs(ids) do
  if ending.noticeBytes > input.maxBytes then break end
  local task = tasks.loaded[id]
  task.interruptions = math.min(task.interruptions + 1, MAX_INTERRUPTIONS)
  if task.cancelAsked then
    ending.endTask(task, "cancelled", "cancelled")
  elseif task.interruptions == MAX_INTERRUPTIONS and not shard.isSideQueue then
    task.attemptsEnded = task.attemptsEnded + 1
    ending.endTask(task, "dead", "interrupted")
  else
    -- A task that kills workers takes its neighbours with it. Scattering their returns parts them from it.
    if task.interruptions > PROMPT_INTERRUPTIONS then
      local scatter = tonumber(string.sub(redis.sha1hex(record.nonceOf(task.content) .. task.token), 1, 6), 16)
      task.dueAtMs = nowMs + scatter % (500 * 2 ^ task.interruptions)
    end
    task.state = "scheduled"
    tasks.save(task)
  end
end
ending.commitNotices()
tasks.commit()
nextVisit.plan(windows.read())
return ids
