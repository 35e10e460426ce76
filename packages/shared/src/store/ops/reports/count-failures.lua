#!lua flags=allow-oom
-- Adds to queues' runs of failed attempts. A run is its count, its first and last time, whether a task has died, and its last error.
local MOST_QUEUES, KEEP_S = 200, 2 * 3600

return function(meta, failing)
  for _, one in ipairs(failing) do
    local count, sinceMs, worst = string.match(redis.call("HGET", meta.key.failures, one.queue) or "", "^(%d+) (%d+) %d+ (%a+)")
    if worst == "dead" then one.last = string.gsub(one.last, "^retry", worst) end
    if count or redis.call("HLEN", meta.key.failures) < MOST_QUEUES then
      local run = { (count or 0) + one.attempts, sinceMs or meta.nowMs, meta.nowMs, one.last }
      redis.call("HSET", meta.key.failures, one.queue, table.concat(run, " "))
    end
  end
  redis.call("EXPIRE", meta.key.failures, KEEP_S)
end
