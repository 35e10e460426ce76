#!lua flags=no-writes
-- Reads a stretch of any sorted set, after the score and member in `input.after` if it has them.
local server = require("server")

return function(slot, input)
  return { raw = server.page(slot.key.set, tonumber(input.after[1]) or -math.huge, input.after[2], "+inf", input.count) }
end
