-- Turns a task's record into a table and back. layout.ts says what a record holds.
local layout = require("layout")

local flag, groupFlag, mark = layout.flag, layout.groupFlag, layout.mark
local NO_TOKEN = "........"
local TAGS_AT = layout.NONCE_LENGTH + layout.DIGEST_LENGTH + 1

local record = { NO_TOKEN = NO_TOKEN }

function record.newTask(id, version, runAtMs, createdAtMs, content)
  return {
    id = id, state = "scheduled", version = version, runAtMs = runAtMs, createdAtMs = createdAtMs, content = content,
    dueAtMs = runAtMs, finishedAtMs = 0, expiryFromMs = 0, blockedUntilMs = 0, attemptsEnded = 0, interruptions = 0,
    token = NO_TOKEN, history = "", stateCode = 0, flags = 0, bytes = false, inAttempt = false,
  }
end

-- `names` has each flag's name under its value.
local function setFlags(task, flags, names)
  local value = 1
  while flags > 0 do
    if flags % (2 * value) > 0 then task[names[value]], flags = true, flags - value end
    value = 2 * value
  end
end

-- Reads the parts that come before the status, and answers where they end.
local function readStart(bytes, task)
  local at = layout.head.read(bytes, 1, task)
  if bit.band(task.flags, flag.hasExpiry) ~= 0 then at = layout.expiry.read(bytes, at, task) end
  if task.stateCode < mark.inGroup then return at end
  at = layout.group.read(bytes, at, task)
  return bit.band(task.groupFlags, groupFlag.hasLetGo) ~= 0 and layout.letGo.read(bytes, at, task) or at
end

function record.decode(id, bytes)
  local task = record.newTask(id, "", 0, 0, "")
  local at = readStart(bytes, task)
  local code = task.stateCode % layout.FIRST_MARK
  task.state, task.dueAtMs = layout.states[code], task.runAtMs
  if task.stateCode > code then setFlags(task, task.stateCode - code, mark) end
  if task.flags ~= 0 then setFlags(task, task.flags, flag) end
  if task.turn then setFlags(task, task.groupFlags, groupFlag) end
  if task.hasStatus then
    local historyAt = layout.status.read(bytes, at, task)
    at = historyAt + task.historyBytes
    task.history, task.endReason = string.sub(bytes, historyAt, at - 1), layout.endReasons[task.endCode]
  end
  if task.hasOutput then
    local changeAt = layout.output.read(bytes, at, task)
    local progressAt = changeAt + task.changeBytes
    task.change = string.sub(bytes, changeAt, progressAt - 1)
    local resultAt = progressAt + task.progressBytes
    at = resultAt + task.resultBytes
    task.progress, task.result = string.sub(bytes, progressAt, resultAt - 1), string.sub(bytes, resultAt, at - 1)
  end
  task.content = string.sub(bytes, at)
  return task
end

local function groupPart(task)
  task.groupFlags = (task.letGoAtMs and groupFlag.hasLetGo or 0) + (task.isLinedUp and groupFlag.isLinedUp or 0)
    + (task.staysFirst and groupFlag.staysFirst or 0) + (task.takesSlot and groupFlag.takesSlot or 0)
  return layout.group.write(task) .. (task.letGoAtMs and layout.letGo.write(task) or "")
end

local function outputPart(task)
  local change, progress, result = task.change or "", task.progress or "", task.result or ""
  task.changeBytes, task.progressBytes, task.resultBytes = #change, #progress, #result
  return #change + #progress + #result > 0 and layout.output.write(task) .. change .. progress .. result
end

function record.encode(task)
  local flags = (task.payloadApart and flag.payloadApart or 0) + (task.payloadOmitted and flag.payloadOmitted or 0)
    + (task.moved and flag.moved or 0) + (task.inAttempt and flag.inAttempt or 0)
    + (task.cancelAsked and flag.cancelAsked or 0) + (task.closesId and flag.closesId or 0)
  local expiry, status = "", ""
  if task.expiresAfterMs then flags, expiry = flags + flag.hasExpiry, layout.expiry.write(task) end
  if task.token ~= NO_TOKEN or task.finishedAtMs > 0 or task.expiryFromMs > 0 or task.blockedUntilMs > 0 or task.dueAtMs ~= task.runAtMs then
    task.endCode, task.historyBytes = layout.endReasons[task.endReason] or 0, #task.history
    flags, status = flags + flag.hasStatus, layout.status.write(task) .. task.history
  end
  local output = (task.change or task.progress or task.result) and outputPart(task)
  local marks = (task.turn and mark.inGroup or 0) + (task.isOpen and mark.isOpen or 0) + (output and mark.hasOutput or 0)
    + (task.isReported and mark.isReported or 0) + (task.isSnoozed and mark.isSnoozed or 0)
  task.stateCode, task.flags = layout.states[task.state] + marks, flags
  return layout.head.write(task) .. expiry .. (task.turn and groupPart(task) or "") .. status .. (output or "") .. task.content
end

local parts = {}

-- A record's version, and where its content begins. It makes no table, and so is quicker than `decode`.
function record.peek(bytes)
  local at = readStart(bytes, parts)
  if bit.band(parts.flags, flag.hasStatus) ~= 0 then at = layout.status.read(bytes, at, parts) + parts.historyBytes end
  if bit.band(parts.stateCode, mark.hasOutput) ~= 0 then
    at = layout.output.read(bytes, at, parts) + parts.changeBytes + parts.progressBytes + parts.resultBytes
  end
  return parts.version, at
end

function record.hasPayloadApart(bytes)
  layout.head.read(bytes, 1, parts)
  return bit.band(parts.flags, flag.payloadApart) ~= 0
end

-- The scheme, name and port of the task's own target as they were written, or "topic". Nil if it has none.
function record.originOf(bytes, contentAt)
  local specAt = string.find(bytes, "\0", contentAt + TAGS_AT - 1, true) + 1
  if string.byte(bytes, specAt) == 0 then return nil end
  return string.match(bytes, '^%a+://[^/?#\\%z]+', specAt)
    or string.match(bytes, '^{"target":{"url":"(%a+://[^/?#\\"]+)', specAt)
    or string.match(bytes, '^{"target":{"(topic)"', specAt)
end

function record.nonceOf(content) return string.sub(content, 1, layout.NONCE_LENGTH) end
function record.digestOf(content) return string.sub(content, layout.NONCE_LENGTH + 1, TAGS_AT - 1) end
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
