-- What scripts know as `redis` on Kvrocks. It answers as Redis does, with work that follows what is asked for.
-- `kvrocks` is the server itself.
local hashes = require("hash-commands")
local sortedCommands = require("sorted-commands")
local sortedSet = require("sorted-set")

local commands = hashes.commands

local function forget(key)
  sortedSet.forget(key)
  hashes.forget(key)
end

function commands.DEL(...)
  local count = 0
  for _, key in ipairs({ ... }) do
    count = count + math.min(1, kvrocks.call("DEL", key, key .. "#", hashes.keyOf(key)))
    forget(key)
  end
  return count
end
commands.UNLINK = commands.DEL

function commands.RENAME(from, to)
  commands.DEL(to)
  forget(from)
  if kvrocks.call("EXISTS", from .. "#") == 1 then kvrocks.call("RENAME", from .. "#", to .. "#") end
  return kvrocks.call("RENAME", from, to)
end

function commands.TYPE(key)
  local reply = kvrocks.call("TYPE", hashes.keyOf(key))
  local isSorted = reply.ok == "hash" and sortedSet.hasSections(key) or reply.ok == "string" and string.byte(kvrocks.call("GET", key)) == 255
  return isSorted and { ok = "zset" } or reply
end

local function call(name, ...)
  if string.sub(name, 1, 1) == "Z" then return (sortedCommands[name] or error(name .. " is not there on disk"))(...) end
  if commands[name] then return commands[name](...) end
  return kvrocks.call(name, ...)
end

return { call = call, sha1hex = kvrocks.sha1hex }
