-- The entries of a section that are not in its front. Each is a field of a hash, named by its position, and in an indexed
-- set another by its member. A read begins at `section.backFirst`, which is exact, and so passes no field that was deleted before it.
local fields = require("fields")
local position = require("position")

-- In this order, a read that runs off the end of one kind of field soon meets a live one.
local BY_MEMBER, BY_POSITION = "a", "b"
local MEMBER_AT, sub = position.MEMBER_AT, string.sub

-- A set of one section counts its entries for each stretch of scores, in two lengths. The scores are mostly times.
local back = { DAY = { field = "c", length = 86400000 }, HALF_HOUR = { field = "d", length = 1800000 } }

local function hashOf(section) return section.key .. "#" end

function back.findPositions(section, all, found)
  local names = {}
  for index = 1, #all do names[index] = BY_POSITION .. all[index] end
  for index, isThere in ipairs(fields.get(hashOf(section), names)) do
    if isThere then found[sub(all[index], MEMBER_AT)] = all[index] end
  end
end

function back.findMembers(section, members, found)
  local names, asked = {}, {}
  for index = 1, #members do
    local member = members[index]
    if not found[member] then names[#names + 1], asked[#asked + 1] = BY_MEMBER .. member, member end
  end
  for index, start in ipairs(fields.get(hashOf(section), names)) do
    if start then found[asked[index]] = start .. asked[index] end
  end
end

local function positions(section, from, to, count, isReversed)
  local last = section.name == "" and position.LAST or position.of(0, section.name .. "\255")
  from, to = from > section.backFirst and from or section.backFirst, to < last and to or last
  local found, flat = {}, fields.range(hashOf(section), BY_POSITION .. from, BY_POSITION .. to, count, isReversed)
  for index = 1, #flat / 2 do found[index] = sub(flat[2 * index - 1], 2) end
  return found
end

-- A script often reads the first entries, pops them, and asks for the next. So `section.leading` keeps those it has read.
function back.read(section, from, to, count)
  count = math.min(count, section.backSize)
  if from > section.backFirst then return positions(section, from, to, count) end
  local leading, found = section.leading or { section.backFirst }, {}
  if #leading < count and leading[#leading] < to then
    section.leading = positions(section, from, to, count)
    return section.leading
  end
  for index = 1, count do
    if leading[index] >= to then break end
    found[index] = leading[index]
  end
  return found
end

-- The last ones, last first.
function back.readReversed(section, from, to, count)
  -- Going backwards past the first entry would pass all that was ever deleted there.
  local all = back.read(section, from, to, count + 1)
  if #all > count then return positions(section, from, to, count, true) end
  local reversed = {}
  for index = 1, #all do reversed[index] = all[#all + 1 - index] end
  return reversed
end

-- The start and the count of each such stretch that has entries, from the one that holds `fromScore` up to `toScore`.
function back.counts(section, stretch, fromScore, toScore)
  local from = math.max(fromScore, position.scoreOf(section.backFirst))
  local flat = fields.range(hashOf(section), stretch.field .. position.of(from - from % stretch.length), stretch.field .. position.of(toScore))
  for at = 1, #flat, 2 do flat[at], flat[at + 1] = position.scoreOf(sub(flat[at], 2)), tonumber(flat[at + 1]) end
  return flat
end

local function reindex(removed, added, toSet, toRemove)
  for _, at in ipairs(removed) do toRemove[#toRemove + 1] = BY_MEMBER .. sub(at, MEMBER_AT) end
  for _, at in ipairs(added) do
    local size = #toSet
    toSet[size + 1], toSet[size + 2] = BY_MEMBER .. sub(at, MEMBER_AT), sub(at, 1, MEMBER_AT - 1)
  end
end

local function recount(section, removed, added, toSet, toRemove)
  local changes, names = {}, {}
  local function count(stretch, score, by)
    local name = stretch.field .. position.of(score - score % stretch.length)
    if not changes[name] then names[#names + 1] = name end
    changes[name] = (changes[name] or 0) + by
  end
  local byHalfHour = {}
  for by, all in pairs({ [-1] = removed, [1] = added }) do
    for index = 1, #all do
      local number = math.floor(position.scoreOf(all[index]) / back.HALF_HOUR.length)
      byHalfHour[number] = (byHalfHour[number] or 0) + by
    end
  end
  for number, by in pairs(byHalfHour) do
    count(back.HALF_HOUR, number * back.HALF_HOUR.length, by)
    count(back.DAY, number * back.HALF_HOUR.length, by)
  end
  for index, stored in ipairs(fields.get(hashOf(section), names)) do
    local total, size = (tonumber(stored) or 0) + changes[names[index]], #toSet
    if total > 0 then toSet[size + 1], toSet[size + 2] = names[index], total else toRemove[#toRemove + 1] = names[index] end
  end
end

local function firstAfterRemoval(section, removed, leading)
  local isRemoved = {}
  for index = 1, #removed do isRemoved[removed[index]] = true end
  for _, at in ipairs(leading or { section.backFirst }) do
    if not isRemoved[at] then return at end
  end
  return positions(section, position.FIRST, position.LAST, 1)[1]
end

function back.change(section, removed, added)
  local toSet, toRemove, leading = {}, {}, #added == 0 and section.leading
  for index = 1, #removed do toRemove[index] = BY_POSITION .. removed[index] end
  for index = 1, #added do
    toSet[2 * index - 1], toSet[2 * index] = BY_POSITION .. added[index], ""
    if added[index] < section.backFirst then section.backFirst = added[index] end
  end
  if section.isIndexed then reindex(removed, added, toSet, toRemove) end
  if section.name == "" then recount(section, removed, added, toSet, toRemove) end
  fields.remove(hashOf(section), toRemove)
  fields.set(hashOf(section), toSet)
  section.backSize, section.leading = section.backSize + #added - #removed, nil
  if #removed > 0 then section.backFirst = section.backSize > 0 and firstAfterRemoval(section, removed, leading) or position.LAST end
end

return back
