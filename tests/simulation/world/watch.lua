-- Runs `script`, which is one of Belfry's own, at the time in the last argument. Answers its reply, the branches that it
-- took, what it wrote to records and limiters, what it published, and the most sleepers that one of its commands read.
local micros = table.remove(ARGV)
local taken, writes, messages, sleepers = {}, {}, {}, 0

local function branch(number, condition)
  taken[condition and number or -number] = true
  return condition
end

local function countSleepers(reply)
  local count = 0
  for index = 1, #reply do
    if type(reply[index]) == "string" and string.find(reply[index], "sleeper", 1, true) then count = count + 1 end
  end
  sleepers = math.max(sleepers, count)
end

local WRITES = { HSET = true, HDEL = true, RENAME = true }

local function call(name, key, ...)
  if name == "TIME" then return { string.sub(micros, 1, -7), string.sub(micros, -6) } end
  if name == "HRANDFIELD" then
    local fields = redis.call("HKEYS", key)
    return { unpack(fields, 1, math.min(#fields, ...)) }
  end
  if name == "PUBLISH" then
    messages[#messages + 1] = { key, ... }
    return 0
  end
  if WRITES[name] and (string.sub(key, -8) == "/records" or string.sub(key, -9) == ":limiters") then writes[#writes + 1] = { name, key, ... } end
  local reply = redis.call(name, key, ...)
  if type(reply) == "table" and #reply > 1 then countSleepers(reply) end
  return reply
end

local reply, branches = script(setmetatable({ call = call }, { __index = redis }), branch), {}
for number in pairs(taken) do branches[#branches + 1] = number end
return { reply or false, table.concat(branches, " "), writes, messages, sleepers }
