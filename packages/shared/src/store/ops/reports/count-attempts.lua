#!lua flags=allow-oom
-- Adds a process's counts to one minute's. Each is a name and a count.
local KEEP_S = 2 * 3600

return function(meta, counts)
  for _, count in ipairs(counts) do redis.call("HINCRBY", meta.key.minute, count[1], count[2]) end
  redis.call("EXPIRE", meta.key.minute, KEEP_S)
end
