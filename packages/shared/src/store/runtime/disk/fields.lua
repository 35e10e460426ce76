-- Calls on a hash of Kvrocks, which keeps its fields in order. Any number of fields will do.
local FIELDS_PER_CALL = 4000

local fields = {}

local function inSteps(command, key, items, take)
  for from = 1, #items, FIELDS_PER_CALL do
    local reply = kvrocks.call(command, key, unpack(items, from, math.min(from + FIELDS_PER_CALL - 1, #items)))
    if take then take(reply, from - 1) end
  end
end

function fields.get(key, names)
  local values = {}
  inSteps("HMGET", key, names, function(reply, before)
    for index, value in ipairs(reply) do values[before + index] = value end
  end)
  return values
end

function fields.set(key, namesAndValues) inSteps("HSET", key, namesAndValues) end

function fields.remove(key, names) inSteps("HDEL", key, names) end

-- Names and values from `from` up to, but not including, `to`. With no `count`, all of them.
function fields.range(key, from, to, count, isReversed)
  if count == 0 or from >= to then return {} end
  if isReversed then return kvrocks.call("HRANGEBYLEX", key, "(" .. to, "[" .. from, "REV", "LIMIT", "0", count or -1) end
  return kvrocks.call("HRANGEBYLEX", key, "[" .. from, "(" .. to, "LIMIT", "0", count or -1)
end

-- A scan's cursor is a number: a 1, and then three digits for each byte of the name or position to go on from.
function fields.cursorTo(from)
  return "1" .. string.gsub(from, ".", function(byte) return string.format("%03d", string.byte(byte)) end)
end

function fields.startOf(cursor)
  return (string.gsub(string.sub(cursor, 2), "%d%d?%d?", function(code) return string.char(code % 256) end))
end

return fields
