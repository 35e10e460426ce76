-- Turns a task's record into a table and back. record.ts reads the same parts. All but head and content are there only
-- for a task that needs them, which its marks and flags say.
--
--   extension  JSON, for what few tasks have. Its length comes first, and begins with the byte 0, which no head does.
--   head       state and marks, flags, version, runAtMs, createdAtMs
--   expiry     expiresAfterMs
--   group      its flags, arrival, and perhaps letGoAtMs
--   status     dueAtMs, finishedAtMs, expiryFromMs, blockedUntilMs, attemptsEnded, interruptions, endReason, token, history
--   output     the lengths of change, progress and result, and then those
--   content    nonce, digest, tags, NUL, spec, NUL, payload. No transition changes it.
local constants = require("constants")

local FLAG, GROUP_FLAG, MARK, band = constants.FLAG, constants.GROUP_FLAG, constants.MARK, bit.band
local EXTENSION, HEAD, TIME, GROUP, STATUS, OUTPUT = ">I3c0", ">I1I1c8I6I6", ">I6", ">I1I5", ">I6I6I6I6I4I1I1c8I2c0", ">I2I2I3"
local NO_TOKEN = "........"
local TAGS_AT = constants.NONCE_LENGTH + constants.DIGEST_LENGTH + 1

local codes = {}
for code, state in ipairs(constants.STATES) do codes[state] = code end
local endCodes = {}
for code, reason in ipairs(constants.END_REASONS) do endCodes[reason] = code end

local record = { NO_TOKEN = NO_TOKEN, CODES = codes, HEAD = HEAD, STATUS = STATUS }

function record.newTask(id, version, runAtMs, createdAtMs, content)
  return {
    id = id, state = "scheduled", version = version, runAtMs = runAtMs, createdAtMs = createdAtMs, content = content,
    dueAtMs = runAtMs, finishedAtMs = 0, attemptsEnded = 0, interruptions = 0, token = NO_TOKEN, history = "",
    savedState = false, bytes = false,
    -- Set by a redrive, which starts the time to expiry again.
    expiryFromMs = 0,
    -- The lease of an attempt that was running when this task replaced its own. `token` is then that attempt's.
    blockedUntilMs = 0,
  }
end

-- When a task that is in no line may start.
function record.startAtMs(task) return math.max(task.dueAtMs, task.blockedUntilMs, task.letGoAtMs or 0, task.waitsUntilMs or 0) end

-- Infinity is never.
function record.expiresAtMs(task, settings)
  local afterMs = task.expiresAfterMs or settings.expiresAfterMs
  return afterMs and math.max(task.runAtMs, task.expiryFromMs) + afterMs or math.huge
end

local function setFlags(task, flags, values)
  for name, value in pairs(values) do
    if band(flags, value) ~= 0 then task[name] = true end
  end
end

local function readGroup(task, bytes, at)
  local flags
  flags, task.arrival, at = struct.unpack(GROUP, bytes, at)
  task.staysFirst, task.takesSlot = band(flags, GROUP_FLAG.staysFirst) ~= 0, band(flags, GROUP_FLAG.takesSlot) ~= 0
  if band(flags, GROUP_FLAG.isInLine) ~= 0 then task.waitsOn, task.line = "group", string.match(task.id, "^[^\31]*") end
  if band(flags, GROUP_FLAG.hasLetGo) ~= 0 then task.letGoAtMs, at = struct.unpack(TIME, bytes, at) end
  return at
end

local function readOutput(task, bytes, at)
  local changeBytes, progressBytes, resultBytes, changeAt = struct.unpack(OUTPUT, bytes, at)
  local progressAt, resultAt = changeAt + changeBytes, changeAt + changeBytes + progressBytes
  task.change, task.progress = string.sub(bytes, changeAt, progressAt - 1), string.sub(bytes, progressAt, resultAt - 1)
  task.result = string.sub(bytes, resultAt, resultAt + resultBytes - 1)
  return resultAt + resultBytes
end

function record.decode(id, bytes)
  local extension, headAt, endCode = nil, 1, 0
  if string.byte(bytes) == 0 then extension, headAt = struct.unpack(EXTENSION, bytes) end
  local marks, flags, version, runAtMs, createdAtMs, at = struct.unpack(HEAD, bytes, headAt)
  local task = record.newTask(id, version, runAtMs, createdAtMs, "")
  task.state = constants.STATES[marks % MARK.isReported]
  if marks >= MARK.isReported then setFlags(task, marks, MARK) end
  if flags > FLAG.hasStatus then setFlags(task, flags, FLAG) end
  if band(flags, FLAG.hasExpiry) ~= 0 then task.expiresAfterMs, at = struct.unpack(TIME, bytes, at) end
  if task.inGroup then at = readGroup(task, bytes, at) end
  if band(flags, FLAG.hasStatus) ~= 0 then
    task.dueAtMs, task.finishedAtMs, task.expiryFromMs, task.blockedUntilMs, task.attemptsEnded, task.interruptions, endCode,
      task.token, task.history, at = struct.unpack(STATUS, bytes, at)
    task.endReason = constants.END_REASONS[endCode]
  end
  if task.hasOutput then at = readOutput(task, bytes, at) end
  if extension then
    for name, value in pairs(cjson.decode(extension)) do task[name] = value end
  end
  task.content, task.savedState, task.bytes = string.sub(bytes, at), task.state, bytes
  return task
end

-- A group's line has a flag of its own, since many tasks wait there.
local function extensionOf(task)
  local waitsOn = task.waitsOn ~= "group" and task.waitsOn or nil
  local ofRules = task.priority or task.hours or task.opensAtMs or task.freeFromMs or task.after or task.watches or task.lentPriority or task.rides
    or task.callbacks or task.isPayloadKept
  if not (waitsOn or ofRules) then return "" end
  local json = cjson.encode({
    waitsOn = waitsOn, line = waitsOn and task.line, waitsUntilMs = task.waitsUntilMs, freeFromMs = task.freeFromMs,
    priority = task.priority, hours = task.hours, opensAtMs = task.opensAtMs, stepsAside = task.stepsAside or nil,
    after = task.after, watches = task.watches, lentPriority = task.lentPriority, rides = task.rides,
    callbacks = task.callbacks, isPayloadKept = task.isPayloadKept,
  })
  return struct.pack(EXTENSION, #json, json)
end

local function groupPartOf(task)
  local flags = (task.letGoAtMs and GROUP_FLAG.hasLetGo or 0) + (task.waitsOn == "group" and GROUP_FLAG.isInLine or 0)
    + (task.staysFirst and GROUP_FLAG.staysFirst or 0) + (task.takesSlot and GROUP_FLAG.takesSlot or 0)
  return struct.pack(GROUP, flags, task.arrival) .. (task.letGoAtMs and struct.pack(TIME, task.letGoAtMs) or "")
end

local function statusOf(task)
  local hasOnlyWaited = task.token == NO_TOKEN and task.dueAtMs == task.runAtMs
    and task.finishedAtMs + task.expiryFromMs + task.blockedUntilMs == 0
  return not hasOnlyWaited and struct.pack(STATUS, task.dueAtMs, task.finishedAtMs, task.expiryFromMs, task.blockedUntilMs,
    task.attemptsEnded, task.interruptions, endCodes[task.endReason] or 0, task.token, #task.history, task.history)
end

local function outputOf(task)
  local change, progress, result = task.change or "", task.progress or "", task.result or ""
  return #change + #progress + #result > 0 and struct.pack(OUTPUT, #change, #progress, #result) .. change .. progress .. result
end

function record.encode(task)
  local expiry, group = task.expiresAfterMs and struct.pack(TIME, task.expiresAfterMs), task.arrival and groupPartOf(task)
  local status, output = statusOf(task), (task.change or task.progress or task.result) and outputOf(task)
  local marks = (task.isReported and MARK.isReported or 0) + (task.isSnoozed and MARK.isSnoozed or 0)
    + (output and MARK.hasOutput or 0) + (task.isOpenAttempt and MARK.isOpenAttempt or 0) + (group and MARK.inGroup or 0)
  local flags = (expiry and FLAG.hasExpiry or 0) + (status and FLAG.hasStatus or 0) + (task.payloadApart and FLAG.payloadApart or 0)
    + (task.payloadOmitted and FLAG.payloadOmitted or 0) + (task.moved and FLAG.moved or 0) + (task.inAttempt and FLAG.inAttempt or 0)
    + (task.cancelAsked and FLAG.cancelAsked or 0) + (task.closesId and FLAG.closesId or 0)
  local head = struct.pack(HEAD, codes[task.state] + marks, flags, task.version, task.runAtMs, task.createdAtMs)
  return extensionOf(task) .. head .. (expiry or "") .. (group or "") .. (status or "") .. (output or "") .. task.content
end

function record.hasOnlyWaited(bytes)
  local marks, flags = string.byte(bytes, 1, 2)
  return marks == codes.scheduled and flags == 0
end

-- A record's version, a string with its content, and where that begins. For a task that has only waited it makes no table.
function record.peek(bytes)
  local marks, flags, version, _, _, at = struct.unpack(HEAD, bytes)
  if marks == codes.scheduled and flags == 0 then return version, bytes, at end
  local task = record.decode("", bytes)
  return task.version, task.content, 1
end

local function specAtOf(bytes, contentAt) return string.find(bytes, "\0", contentAt + TAGS_AT - 1, true) + 1 end

-- Where the JSON object that begins at `at` ends. A brace in a string does not count.
local function endOfObject(bytes, at)
  local depth, isInString = 0, false
  for markAt, mark in string.gmatch((string.gsub(string.match(bytes, "^%Z*", at), "\\.", "..")), '()([{}"])') do
    isInString = isInString ~= (mark == '"')
    if not isInString and mark ~= '"' then depth = depth + (mark == "{" and 1 or -1) end
    if depth == 0 then return at + markAt - 1 end
  end
end

-- The task's own target or path as it is stored, or empty.
function record.targetOf(bytes, contentAt)
  local specAt = specAtOf(bytes, contentAt)
  local targetAt = string.match(bytes, '^{"target":()', specAt)
  if not targetAt then return string.match(bytes, "^[^{%z]%Z*", specAt) or string.match(bytes, '^{"path":"[^"]*', specAt) or "" end
  return string.match(bytes, '^{"url":"([^"\\]*)"}', targetAt) or string.sub(bytes, targetAt, endOfObject(bytes, targetAt))
end

-- The scheme, name and port of the task's own target as they were written, or "topic". Nil if it has none.
function record.originOf(bytes, contentAt)
  local specAt = specAtOf(bytes, contentAt)
  if string.byte(bytes, specAt) == 0 then return nil end
  return string.match(bytes, '^%a+://[^/?#\\%z]+', specAt)
    or string.match(bytes, '^{"target":{"url":"(%a+://[^/?#\\"]+)', specAt)
    or string.match(bytes, '^{"target":{"(topic)"', specAt)
end

function record.nonceOf(content) return string.sub(content, 1, constants.NONCE_LENGTH) end
function record.digestOf(content) return string.sub(content, constants.NONCE_LENGTH + 1, TAGS_AT - 1) end
function record.tagsOf(content) return content and string.match(content, "^%Z*", TAGS_AT) or "" end

-- Where a large payload is kept. Ids have no control characters, so this cannot be another task's field.
function record.payloadField(id) return "\0" .. id end

-- The task's entries in the partition's index of tags.
function record.tagEntries(queue, id, tags)
  local entries = {}
  for tag in string.gmatch(tags, "[^\n]+") do entries[#entries + 1] = tag .. "\0" .. queue .. "\0" .. id end
  return entries
end

return record
