-- The fast path. Nearly every task has only waited, starts once and succeeds. These two steps do that on its bytes, and
-- decline any other record. first-attempt.test.ts holds them to the bytes of the general path.
local constants = require("constants")
local record = require("record")
local rules = require("rules")

local FLAG, MARK, CODES, HEAD, STATUS = constants.FLAG, constants.MARK, record.CODES, record.HEAD, record.STATUS
local IN_FIRST_ATTEMPT, OPEN = FLAG.hasStatus + FLAG.inAttempt, CODES.running + MARK.isOpenAttempt

local firstAttempt = {}

-- Each answers the new record, or nothing.
function firstAttempt.begin(tasks, id, request, wantedVersion)
  local bytes = tasks.unread[id]
  if not bytes then return end
  local marks, flags, version, runAtMs, createdAtMs, contentAt = struct.unpack(HEAD, bytes)
  if marks ~= CODES.scheduled or flags ~= 0 or version ~= (wantedVersion or version) then return end
  if not request.passesFromMs then request.passesFromMs, request.passesToMs = rules.passing(tasks.shard, request) end
  if runAtMs < request.passesFromMs or runAtMs > request.passesToMs then return end

  bytes = struct.pack(HEAD, request.isTake and OPEN or CODES.running, IN_FIRST_ATTEMPT, version, runAtMs, createdAtMs)
    .. struct.pack(STATUS, runAtMs, 0, 0, 0, 0, 0, 0, request.token, 0, "") .. string.sub(bytes, contentAt)
  tasks:move(id, bytes, "due", runAtMs, "running", tasks.shard.nowMs + request.leaseMs, request.isTake and 1 or 0)
  return bytes
end

function firstAttempt.succeed(tasks, id, result, isReport)
  local shard, bytes = tasks.shard, tasks.unread[id]
  if not bytes or result.json or shard.isSideQueue or shard.settings.hasOnSuccess then return end
  local marks, flags, version, runAtMs, createdAtMs, statusAt = struct.unpack(HEAD, bytes)
  if (marks ~= CODES.running and marks ~= OPEN) or flags ~= IN_FIRST_ATTEMPT then return end
  local dueAtMs, _, expiryFromMs, _, attemptsEnded, _, _, token, history, contentAt = struct.unpack(STATUS, bytes, statusAt)
  if token ~= result.token or history ~= "" then return end

  bytes = struct.pack(HEAD, CODES.succeeded + (isReport and MARK.isReported or 0), FLAG.hasStatus, version, runAtMs, createdAtMs)
    .. struct.pack(STATUS, dueAtMs, shard.nowMs, expiryFromMs, 0, attemptsEnded + 1, 0, 0, token, #result.attempt, result.attempt)
    .. string.sub(bytes, contentAt)
  tasks:move(id, bytes, "running", nil, "succeeded", shard.nowMs, marks == OPEN and -1 or 0)
  return bytes
end

return firstAttempt
