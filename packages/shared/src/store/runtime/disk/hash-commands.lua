-- The commands for hashes that would read a whole one on Kvrocks, or lose their place at its restart.
-- RENAME copies a hash there. So the key of a shard's records holds only the name of their hash, while it has any.
-- After that name and a line break comes the field at which HRANDFIELD goes on.
local LAST_FIELD = "\255"

local commands, known = {}, {}
local hashes = { commands = commands }

local function isPointer(key) return string.sub(key, -8) == "/records" end

local function follow(key)
  if not isPointer(key) then return key, "" end
  known[key] = known[key] or kvrocks.call("GET", key) or key .. "\n"
  return string.match(known[key], "^(.-)\n(.*)")
end

local function point(key, hash, from)
  known[key] = hash .. "\n" .. from
  kvrocks.call("SET", key, known[key])
end

function hashes.forget(key) known[key] = nil end

-- The key that has this one's fields.
function hashes.keyOf(key) return (follow(key)) end

for _, name in ipairs({ "HGET", "HMGET", "HEXISTS", "HKEYS", "HLEN", "HGETALL" }) do
  commands[name] = function(key, ...) return kvrocks.call(name, follow(key), ...) end
end

function commands.HSET(key, ...)
  if isPointer(key) and follow(key) == key then
    point(key, string.format("%s#%d", key, kvrocks.call("INCR", string.match(key, "^[^}]*}?") .. ":#hashes")), "")
  end
  return kvrocks.call("HSET", follow(key), ...)
end

function commands.HDEL(key, ...)
  local hash = follow(key)
  local count = kvrocks.call("HDEL", hash, ...)
  if hash ~= key and kvrocks.call("EXISTS", hash) == 0 then
    kvrocks.call("DEL", key)
    hashes.forget(key)
  end
  return count
end

function commands.HSCAN(key, cursor, _, count)
  local fields = require("fields")
  local flat = fields.range(follow(key), fields.startOf(cursor), LAST_FIELD, count)
  return { #flat < 2 * count and "0" or fields.cursorTo(flat[#flat - 1] .. "\0"), flat }
end

-- Not at random. Of records it answers the next ones, since their caller deletes them, and the first would get ever slower.
function commands.HRANDFIELD(key, count)
  local fields = require("fields")
  local hash, from = follow(key)
  local flat, names = fields.range(hash, from, LAST_FIELD, count), {}
  if #flat == 0 and from ~= "" then flat = fields.range(hash, "", LAST_FIELD, count) end
  for index = 1, #flat / 2 do names[index] = flat[2 * index - 1] end
  if hash ~= key then point(key, hash, names[#names] .. "\0") end
  return names
end

return hashes
