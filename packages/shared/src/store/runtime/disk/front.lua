-- A few positions in order, packed into one string, with the byte 255 around each. Searching that string costs far less
-- than making a table of it. Callers mostly name entries in order, so each search goes on from the last.
local position = require("position")

local find, sub = string.find, string.sub

local front = { EMPTY = "\255" }

local function search(packed, text, from) return find(packed, text, from, true) or from > 1 and find(packed, text, 1, true) end

-- Adds to `found`, by member, the position of each of these that is here. They are members after the `mark` 254, and
-- positions after 255.
function front.find(packed, mark, texts, found)
  local from, memberAt = 1, position.MEMBER_AT
  local toStart = mark == "\255" and 1 or 2 - memberAt
  for index = 1, #texts do
    local at = search(packed, mark .. texts[index] .. "\255", from)
    if at then
      local whole = sub(packed, at + toStart, at + #texts[index])
      found[sub(whole, memberAt)], from = whole, at
    end
  end
end

-- Appends positions to `found`, until it has `count`.
function front.read(packed, from, to, count, found)
  for at in string.gmatch(packed, "[^\255]+") do
    if #found >= count or at >= to then break end
    if at >= from then found[#found + 1] = at end
  end
  return found
end

function front.all(packed) return front.read(packed, position.FIRST, position.LAST, math.huge, {}) end

function front.without(packed, removed)
  local starts, ends, parts, from = {}, {}, {}, 1
  for index = 1, #removed do
    from = search(packed, "\255" .. removed[index] .. "\255", from)
    starts[index], ends[from] = from, from + #removed[index] + 1
  end
  table.sort(starts)
  from = 1
  for _, start in ipairs(starts) do
    if start > from then parts[#parts + 1] = sub(packed, from, start - 1) end
    from = ends[start]
  end
  return table.concat(parts) .. sub(packed, from)
end

function front.with(packed, added)
  table.sort(added)
  local lastAt = #packed - 1
  while lastAt > 0 and string.byte(packed, lastAt) ~= 255 do lastAt = lastAt - 1 end
  if sub(packed, lastAt + 1, -2) < added[1] then return packed .. table.concat(added, "\255") .. "\255" end
  local merged, nextAdded = {}, 1
  for at in string.gmatch(packed, "[^\255]+") do
    while added[nextAdded] and added[nextAdded] < at do merged[#merged + 1], nextAdded = added[nextAdded], nextAdded + 1 end
    merged[#merged + 1] = at
  end
  for index = nextAdded, #added do merged[#merged + 1] = added[index] end
  return "\255" .. table.concat(merged, "\255") .. "\255"
end

return front
