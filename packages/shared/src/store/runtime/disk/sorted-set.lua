-- A sorted set of Belfry's own making. Kvrocks's would do for a small store. But there a read begins at a score, and
-- passes every entry that was deleted since the last compaction. And a count or a rank walks the set.
local position = require("position")
local section = require("section")

-- By the last part of their keys. These sets have several sections: see sections.lua.
local BY_TAG, BY_GROUP = "^%Z*%z", "^[^\31]*\31"
local SECTION_PATTERNS = { tags = BY_TAG, schedule_index = BY_TAG, lines = BY_TAG, watch_index = BY_TAG, group_lines = BY_GROUP, log = BY_GROUP }
-- These hold nearly every task, so they save the index by member. Scripts add to them only what is not there, and know
-- the score of what they remove. Members of a set with sections all have the score 0, so those need none either.
local UNINDEXED = { due = true, due_1 = true, due_2 = true, due_4 = true, due_5 = true, succeeded = true, dead = true, cancelled = true, expired = true }
local NONE = {}

local sortedSet, opened = {}, {}

local function nameOf(key) return string.match(key, "^.*[/:](.*)") end

function sortedSet.hasSections(key) return SECTION_PATTERNS[nameOf(key)] end

-- A set of one section is that section.
function sortedSet.open(key)
  if not opened[key] then
    local name = nameOf(key)
    opened[key] = SECTION_PATTERNS[name] and { key = key, pattern = SECTION_PATTERNS[name], sections = {} } or section.open(key, "")
    opened[key].isIndexed = not (SECTION_PATTERNS[name] or UNINDEXED[name])
  end
  return opened[key]
end

function sortedSet.forget(key) opened[key] = nil end

-- Calls `visit` with each section that these members belong in, and with those of them that do.
local function bySection(key, members, visit)
  local set = sortedSet.open(key)
  if set.pattern then require("sections").byMember(set, members, visit) else visit(set, members) end
end

-- Adds to `found` the position of each of these members that is there.
local function find(one, members, scores, found)
  if section.size(one) == 0 then return found end
  if one.isIndexed then return section.findMembers(one, members, found) end
  assert(scores or one.name ~= "", "this set is not read by its members")
  local asked = {}
  for index = 1, #members do asked[index] = position.of(one.name == "" and scores[members[index]] or 0, members[index]) end
  return section.findPositions(one, asked, found)
end

function sortedSet.find(key, members)
  local found = {}
  bySection(key, members, function(one, its) find(one, its, nil, found) end)
  return found
end

-- Gives each member its score, where `allows(old, new)`. Answers how many were added, and how many more changed.
function sortedSet.put(key, allMembers, scores, allows)
  local addedCount, changedCount = 0, 0
  bySection(key, allMembers, function(one, members)
    local areNew = one.name == "" and not one.isIndexed
    local now, removed, added, indexOf = areNew and {} or find(one, members, nil, {}), {}, {}, {}
    for index = 1, #members do
      local member = members[index]
      local old, new = now[member], position.of(one.name == "" and scores[index] or 0, member)
      if new ~= old and (not allows or allows(old, new)) then
        if old then changedCount = changedCount + 1 else addedCount = addedCount + 1 end
        if not indexOf[member] then indexOf[member], removed[#removed + 1] = #added + 1, old end
        now[member], added[indexOf[member]] = new, new
      end
    end
    section.change(one, removed, added)
  end)
  return addedCount, changedCount
end

function sortedSet.remove(key, allMembers, scores)
  local count = 0
  bySection(key, allMembers, function(one, members)
    local found, removed = find(one, members, scores, {}), {}
    for index = 1, #members do removed[#removed + 1], found[members[index]] = found[members[index]], nil end
    count = count + #removed
    section.change(one, removed, NONE)
  end)
  return count
end

-- The first `count` positions in the range.
function sortedSet.read(key, from, to, count)
  local set, found = sortedSet.open(key), {}
  if not set.pattern then return section.read(set, from, to, count, found) end
  require("sections").inRange(set, from, to, function(one) return #section.read(one, from, to, count, found) >= count end)
  return found
end

function sortedSet.size(key)
  local set = sortedSet.open(key)
  return (set.pattern and require("sections") or section).size(set)
end

-- For what only a set of one section can do.
function sortedSet.onlySection(key)
  assert(not sortedSet.hasSections(key), "a set of several sections is only read forwards")
  return sortedSet.open(key)
end

return sortedSet
