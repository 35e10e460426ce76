#!lua flags=no-writes
-- Reads a stretch of the shard's set for each of `input.states`, newest first: from the score `input.to`, and there only
-- before the attached member if `input.hasMember`.
local server = require("server")

return function(shard, input)
  local pages = {}
  for index, state in ipairs(input.states) do
    pages[index] = server.pageBack(shard.key[state], input.to, input.hasMember and shard.attached(1), input.from, input.count)
  end
  return { raw = pages }
end
