-- The reasons for a task to wait, in the order in which they are asked. A rule is one file and one line here, and calls
-- no other rule. It has any of these functions:
--
--   hold(shard, request)        Why the whole queue waits, or nothing. Its tasks then stay where they are.
--   ask(tasks, task, request)   Nothing, for "go", or one of:
--                                 "time", waitsOn, atMs    it waits in `due` until then, and is asked about again
--                                 "line", waitsOn, name    it waits in that line, until the rule wakes it
--                                 "end", reason            it ends with no attempt
--                                 "anew"                   something has changed for it, and it is saved again
--                                 "stay"                   it is not for this caller
--   passes(shard, request)      From and up to which `runAt` it lets every task go that has only waited, and has no group,
--                               expiry or extension. Nil is no bound. A rule that asks and lacks this ends the fast path.
--   noteBegin(tasks, task, request)  An attempt begins.
--   noteChange(tasks, new, old) A task was saved. `old` is false for a new one, and `new` for one that was erased.
--   commit(tasks)               The script is about to write.
--
-- A rule that few shards need is loaded only for those that have noted its use: see shard.lua.
local function rulesFor(uses)
  return {
    require("pause"),
    require("consumer"),
    require("limit"),
    uses.after and require("after") or {},
    require("group"),
    require("time"),
    require("replaced"),
    require("expiry"),
    uses.hours and require("hours") or {},
    uses.bundle and require("bundle") or {},
    -- The more urgent task may be in any shard.
    require("priority"),
    require("host"),
  }
end

local rules, byUses = {}, {}

local function functionsNamed(shard, name)
  local known = byUses[shard.usesText]
  if not known then
    known = rulesFor(shard.uses)
    byUses[shard.usesText] = known
  end
  if not known[name] then
    local functions = {}
    for index = 1, #known do functions[#functions + 1] = known[index][name] end
    known[name] = functions
  end
  return known[name]
end

local function firstAnswer(functions, a, b, c)
  for index = 1, #functions do
    local answer, waitsOn, detail = functions[index](a, b, c)
    if answer then return answer, waitsOn, detail end
  end
end

function rules.holdOf(shard, request) return (firstAnswer(functionsNamed(shard, "hold"), shard, request)) end

function rules.ask(tasks, task, request)
  if rules.holdOf(tasks.shard, request) then return "stay" end
  return firstAnswer(functionsNamed(tasks.shard, "ask"), tasks, task, request)
end

function rules.passing(shard, request)
  local all = functionsNamed(shard, "passes")
  local isOpen = #all == #functionsNamed(shard, "ask") and not rules.holdOf(shard, request)
  local fromMs, toMs = isOpen and 0 or math.huge, math.huge
  for _, passes in ipairs(all) do
    local ruleFromMs, ruleToMs = passes(shard, request)
    fromMs, toMs = math.max(fromMs, ruleFromMs or 0), math.min(toMs, ruleToMs or math.huge)
  end
  return fromMs, toMs
end

function rules.tell(name, tasks, task, more)
  local functions = functionsNamed(tasks.shard, name)
  for index = 1, #functions do functions[index](tasks, task, more) end
end

return rules
