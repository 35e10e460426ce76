-- A shard's tasks, as one script has them. Scripts do not roll back. So a script loads tasks and changes them in memory,
-- where a later item of a batch sees what an earlier one did, and `commit` has filing.lua write them.
--
-- A scheduled task waits in one of two ways: in `due` for a time, or in a line until a rule wakes it. Its record says which.
local constants = require("constants")
local filing = require("filing")
local lines = require("lines")
local record = require("record")
local rules = require("rules")
local shards = require("shard")

local Tasks = {}
Tasks.__index = Tasks

function Tasks.open(shard, hasDeadLetterTopic)
  return setmetatable({
    shard = shard, hasDeadLetterTopic = hasDeadLetterTopic,
    -- Records that were fetched and not decoded, and tasks. False is one that is not there.
    unread = {}, byId = {},
    changedIds = {}, isChanged = {}, filed = filing.open(shard),
    -- How much it has put into its reply and into notices.
    bytes = 0,
    -- How many records it has asked for together.
    fetched = 0,
    -- What a rule remembers during this script, under its name.
    ofRules = {},
  }, Tasks)
end

function Tasks:get(id)
  if self.byId[id] ~= nil then return self.byId[id] end
  local bytes = self.unread[id]
  if bytes == nil then
    filing.writeMoves(self.shard, self.filed)
    bytes = redis.call("HGET", self.shard.key.records, id)
  end
  local task = bytes and record.decode(id, bytes)
  self.byId[id], self.unread[id] = task, nil
  if task then filing.noteLoaded(self.filed, task) end
  return task
end

-- Fetches them with one call, so that `get` needs none. Each item is an id, or has one.
function Tasks:fetch(items)
  local ids = {}
  for index = 1, #items do ids[index] = items[index].id or items[index] end
  self.fetched = self.fetched + #ids
  local records = #ids > 0 and redis.call("HMGET", self.shard.key.records, unpack(ids))
  for index = 1, #ids do
    if self.byId[ids[index]] == nil then self.unread[ids[index]] = records[index] end
  end
end

-- For the fast path, which has made the new record itself. The rest is as `filing.noteMove` takes it.
function Tasks:move(id, ...)
  self.unread[id] = nil
  filing.noteMove(self.filed, id, ...)
end

function Tasks:largePayload(task)
  return task.payloadApart and (task.newPayload or redis.call("HGET", self.shard.key.records, record.payloadField(task.id))) or false
end

local function put(self, id, task)
  if not self.isChanged[id] then self.isChanged[id], self.changedIds[#self.changedIds + 1] = true, id end
  self.byId[id] = task
  filing.noteChanged(self.filed, id, task)
end

-- Gives a new task what its request has for the rules, each under its rule's name.
function Tasks:extend(task, forRules)
  for name, value in pairs(forRules) do
    task[name] = value
    shards.noteUse(self.shard, name)
  end
end

-- For a change that is nothing to the rules, and leaves the task waiting as it did.
function Tasks:rewrite(task)
  task.bytes, self.filed.staysPut[task.id] = false, nil
  put(self, task.id, task)
end

-- The same, but the task keeps its claim too.
function Tasks:annotate(task)
  if not self.isChanged[task.id] then self.filed.staysPut[task.id] = true end
  task.bytes = false
  put(self, task.id, task)
end

-- For a new task, or one whose state or time has changed. Whatever it waited on, the rules decide anew.
function Tasks:save(task)
  local old = self.byId[task.id] or false
  self:wake(task)
  rules.tell("noteChange", self, task, old)
  task.savedState = task.state
end

function Tasks:erase(task)
  put(self, task.id, false)
  rules.tell("noteChange", self, false, task)
end

function Tasks:waitInLine(task, waitsOn, line)
  if task.waitsOn == waitsOn and task.line == line then return end
  task.waitsOn, task.line, task.waitsUntilMs = waitsOn, line, nil
  self:rewrite(task)
end

-- Takes a task out of its line or its claim, and puts it in `due`.
function Tasks:wake(task)
  if task.waitsOn then task.waitsOn, task.line, task.waitsUntilMs = nil, nil, nil end
  self:rewrite(task)
end

function Tasks:waitUntil(task, atMs, waitsOn)
  self:wake(task)
  task.isClaimed = nil
  if atMs > record.startAtMs(task) then task.waitsOn, task.waitsUntilMs = waitsOn, atMs end
end

function Tasks:entriesInLine(waitsOn, line, count)
  filing.writeLines(self.shard, self.filed)
  return lines.entries(self.shard, waitsOn, line, count)
end

-- The ids at the front of a line, as far as their times are up to `toMs`.
function Tasks:firstInLine(waitsOn, line, count, toMs)
  local ids = {}
  for index, entry in ipairs(self:entriesInLine(waitsOn, line, count)) do
    local id, atMs = lines.read(entry, waitsOn)
    if atMs > (toMs or atMs) then break end
    ids[index] = id
  end
  return ids
end

function Tasks:commit()
  rules.tell("commit", self)
  filing.write(self.shard, self.filed, self.changedIds, self.byId)
  if self.notices then self.notices:commit() end
  self.shard.budget.spent = self.shard.budget.spent + self.bytes / constants.SCRIPT_BYTES
end

return Tasks
