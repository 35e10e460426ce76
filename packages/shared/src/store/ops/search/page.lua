#!lua flags=no-writes
-- Reads a stretch of each of a shard's sets in `input.sets`, after the score `input.after` and the attached member if there is one.
local server = require("server")

return function(shard, input)
  -- A retry is due later than its `runAt`, so a search by `runAt` must read on as far as any retry is due.
  local to, pages = input.to, {}
  if to and input.byRunAt then to = math.max(to, tonumber(redis.call("ZSCORE", shard.key.deferred, shard.queue)) or 0) end
  for index, set in ipairs(input.sets) do
    pages[index] = server.page(shard.key[set], input.after or input.from, input.after and shard.attached(1), to or "+inf", input.count)
  end
  return { raw = pages }
end
