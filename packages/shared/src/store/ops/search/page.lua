#!lua flags=no-writes
-- Reads a stretch of each of a shard's sets for `input.state`, after the score `input.after` and the attached member if there is one.
local priorities = require("priorities")
local server = require("server")

return function(shard, input)
  -- A retry is due later than its `runAt`, so a search by `runAt` must read on as far as any retry is due.
  local to, pages, isWaiting = input.to, {}, input.state == "scheduled"
  if to and isWaiting then to = math.max(to, tonumber(redis.call("ZSCORE", shard.key.deferred, shard.queue)) or 0) end
  for _, set in ipairs(isWaiting and priorities.waitingSets(shard, true) or { input.state }) do
    if redis.call("EXISTS", shard.key[set]) == 1 then
      pages[#pages + 1] = server.page(shard.key[set], input.after or input.from, input.after and shard.attached(1), to or "+inf", input.count)
    end
  end
  return { raw = pages }
end
