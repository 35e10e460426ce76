-- A run of a sorted set that is read from its beginning: the whole set, or one line or tag of it. Its first few entries
-- are its front, which is one value, so a small set leaves nothing deleted behind. The others are its back.
-- A new entry joins the front if it comes before the whole back. So work for now never passes what was cancelled for later.
-- Most calls never need the back, and so do not load it.
local front = require("front")
local position = require("position")

-- The front is written whole at each change, so only one that changes by many entries at a time may be large.
local LEAST_FRONT, FRONT_PER_ADDED, MOST_FRONT = 64, 4, 1024

local section = {}

-- A whole set has no name, and its value is at its key. A named section's is that field of its key.
function section.open(key, name, stored)
  if stored == nil then stored = name == "" and kvrocks.call("GET", key) or name ~= "" and kvrocks.call("HGET", key, name) end
  local frontSize, backSize, backFirst, frontAt = string.match(stored or "", "^\255(%d+) (%d+) ([^\255]*)()")
  assert(frontSize or not stored, "WRONGTYPE the key holds no sorted set")
  return {
    key = key, name = name, front = stored and string.sub(stored, frontAt) or front.EMPTY,
    frontSize = tonumber(frontSize) or 0, backSize = tonumber(backSize) or 0, backFirst = backFirst ~= "" and backFirst or position.LAST,
  }
end

function section.size(this) return this.frontSize + this.backSize end

local function save(this)
  local value = section.size(this) > 0
    and string.format("\255%d %d ", this.frontSize, this.backSize) .. (this.backSize > 0 and this.backFirst or "") .. this.front
  if this.name == "" then return value and kvrocks.call("SET", this.key, value) or kvrocks.call("DEL", this.key) end
  return value and kvrocks.call("HSET", this.key, this.name, value) or kvrocks.call("HDEL", this.key, this.name)
end

local function split(this, all)
  if this.backSize == 0 then return all, {} end
  local ofFront, ofBack = {}, {}
  for index = 1, #all do
    local part = all[index] < this.backFirst and ofFront or ofBack
    part[#part + 1] = all[index]
  end
  return ofFront, ofBack
end

-- These two add to `found`, by member, the position of each that is there.
function section.findMembers(this, members, found)
  if this.frontSize > 0 then front.find(this.front, "\254", members, found) end
  if this.backSize > 0 then require("back").findMembers(this, members, found) end
  return found
end

function section.findPositions(this, all, found)
  local ofFront, ofBack = split(this, all)
  if this.frontSize > 0 then front.find(this.front, "\255", ofFront, found) end
  if #ofBack > 0 then require("back").findPositions(this, ofBack, found) end
  return found
end

-- Appends positions to `found`, until it has `count`.
function section.read(this, from, to, count, found)
  if this.frontSize > 0 then front.read(this.front, from, to, count, found) end
  local size = #found
  if size >= count or to <= this.backFirst then return found end
  local more = count == size + 1 and from <= this.backFirst and { this.backFirst } or require("back").read(this, from, to, count - size)
  for index = 1, #more do found[size + index] = more[index] end
  return found
end

function section.readReversed(this, from, to, count)
  local found = to > this.backFirst and require("back").readReversed(this, from, to, count) or {}
  local inFront = front.read(this.front, from, to, math.huge, {})
  for index = #inFront, math.max(1, #inFront - (count - #found) + 1), -1 do found[#found + 1] = inFront[index] end
  return found
end

-- Each of `removed` is there, and none of `added` is.
function section.change(this, removed, added)
  if #removed + #added == 0 then return end
  local fromFront, fromBack = split(this, removed)
  local toFront, toBack = split(this, added)
  if #fromFront > 0 then this.front = #fromFront == this.frontSize and front.EMPTY or front.without(this.front, fromFront) end
  if #toFront > 0 then this.front = front.with(this.front, toFront) end
  this.frontSize = this.frontSize - #fromFront + #toFront
  if #toFront > 0 and this.frontSize > math.min(LEAST_FRONT + FRONT_PER_ADDED * #added, MOST_FRONT) then
    for _, at in ipairs(front.all(this.front)) do toBack[#toBack + 1] = at end
    this.front, this.frontSize = front.EMPTY, 0
  end
  if #fromBack + #toBack > 0 then require("back").change(this, fromBack, toBack) end
  save(this)
end

return section
