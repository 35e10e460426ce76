-- Format 2 gives a new name to each key that 0.1.0's scripts read before they write, and leaves a set under the old
-- one. That is the fence: those scripts fail on its type.
local format = {}

function format.isFenced(oldKey) return redis.call("TYPE", oldKey).ok == "set" end

function format.keyInUse(oldKey, newKey) return format.isFenced(oldKey) and newKey or oldKey end

-- Takes constant time, and is safe to repeat.
function format.fence(oldKey, newKey)
  if not format.isFenced(oldKey) and redis.call("EXISTS", oldKey) == 1 then redis.call("RENAME", oldKey, newKey) end
  -- Always a write, so that WAIT vouches for the fence.
  redis.call("DEL", oldKey)
  redis.call("SADD", oldKey, "moved by format 2")
end

return format
