-- Every script begins here. A script is a function of a context and an input, and this runs it once for each call.
-- The arguments are the key of a test clock, the number of calls, each call's queue, input and first attachment, and
-- the attachments.
-- A reply goes back as JSON, but for its field `raw`, which may hold any bytes.
local constants = require("constants")

-- `open(context, queue, index)` completes a call's context.
return function(script, open)
  -- A migration raises the fence of every hash slot before it changes anything else.
  local fence = tonumber(redis.call("GET", KEYS[#KEYS]) or 0)
  if fence > constants.FORMAT then return { err = "FENCED " .. fence .. " is a later format than this script's" } end

  local clock, calls = require("clock"), tonumber(ARGV[2])
  -- How much of the work that Redis may do at once is done, from 0 to 1.
  local budget = { spent = 0 }

  local function serve(index)
    local attachedAfter = 2 + 3 * calls + ARGV[2 + 3 * index]
    local function attached(at) return ARGV[attachedAfter + at] end
    local context = { nowMs = clock.nowMs, micros = clock.micros, budget = budget, attached = attached }
    open(context, ARGV[3 * index], index)
    local reply = script(context, cjson.decode(ARGV[1 + 3 * index]))
    local raw = type(reply) == "table" and reply.raw or nil
    if raw then reply.raw = nil end
    return { cjson.encode(reply or false), raw }
  end
  if calls == 1 then return { serve(1) } end

  -- A call that fails answers false, and holds up no other. So does one past the budget.
  local replies = {}
  for index = 1, calls do
    local succeeded, reply = false, nil
    if budget.spent < 1 then succeeded, reply = pcall(serve, index) end
    replies[index] = succeeded and reply
  end
  return replies
end
