#!lua flags=allow-oom
-- Extends workers' leases. One that lapsed is taken up again if no other attempt has started since.
local clock = require("clock")
local key = require("keys")
local shard = require("shard")
local tasks = require("tasks")

local nowMs, input = clock.nowMs, shard.input
local replies, leaseUntilMs = {}, nowMs + input.leaseMs

local function decide(task, token)
  if not task or task.token ~= token then return "lost" end
  if task.blockedUntilMs > 0 then
    task.blockedUntilMs = shard.settings.opensAttempts and math.max(task.blockedUntilMs, leaseUntilMs) or leaseUntilMs
    tasks.save(task)
  elseif task.state == "running" then
    -- Its receiver may have a longer lease of its own.
    redis.call("ZADD", key.running, task.isOpen and "GT" or "XX", leaseUntilMs, task.id)
  elseif task.inAttempt then
    task.state, task.leaseUntilMs = "running", leaseUntilMs
    tasks.save(task)
  else
    return "lost"
  end
  return "held"
end

tasks.loadAll(tasks.idsOf(input.leases))
for index, lease in ipairs(input.leases) do replies[index] = decide(tasks.loaded[lease.id], lease.token) end
tasks.commit(true)
return replies
