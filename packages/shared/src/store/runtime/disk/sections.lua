-- A set whose scores are all 0, and whose members are read by what they have up to a separator, has a section for each
-- such beginning.
local fields = require("fields")
local position = require("position")
local section = require("section")

local SECTIONS_PER_READ = 32

-- This field counts the whole set. It also ends a read for the tags that only Belfry gives, which come before it.
local SIZE = "\32"

local sections = {}

function sections.size(set) return tonumber(kvrocks.call("HGET", set.key, SIZE)) or 0 end

local function named(set, name, stored)
  set.sections[name] = set.sections[name] or section.open(set.key, name, stored)
  return set.sections[name]
end

-- Calls `visit` with each section that these members belong in, and with those of them that do.
function sections.byMember(set, members, visit)
  local names, byName = {}, {}
  for _, member in ipairs(members) do
    local name = string.match(member, set.pattern)
    if not byName[name] then names[#names + 1], byName[name] = name, {} end
    table.insert(byName[name], member)
  end
  local growth = 0
  for _, name in ipairs(names) do
    local one = named(set, name)
    local before = section.size(one)
    visit(one, byName[name])
    growth = growth + section.size(one) - before
  end
  if growth ~= 0 and kvrocks.call("HINCRBY", set.key, SIZE, growth) == 0 then kvrocks.call("HDEL", set.key, SIZE) end
end

-- Calls `visit` with each section that may have entries in the range, in order, until it answers true.
function sections.inRange(set, from, to, visit)
  local fromName = from < position.of(1) and string.sub(from, position.MEMBER_AT) or "\255"
  local toName = to < position.of(1) and string.sub(to, position.MEMBER_AT) or "\255"
  local name = string.match(fromName, set.pattern)
  if name then
    if visit(named(set, name)) then return end
    fromName = string.sub(name, 1, -2) .. string.char(string.byte(name, -1) + 1)
  end
  repeat
    local flat = fields.range(set.key, fromName, toName, SECTIONS_PER_READ)
    for at = 1, #flat, 2 do
      if flat[at] ~= SIZE and visit(named(set, flat[at], flat[at + 1])) then return end
      fromName = position.after(flat[at])
    end
  until #flat < 2 * SECTIONS_PER_READ
end

return sections
