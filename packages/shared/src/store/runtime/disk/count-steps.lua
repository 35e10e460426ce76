-- Counts a set's entries by their scores, from the counts that back.lua keeps for each stretch.
local back = require("back")
local front = require("front")
local position = require("position")

-- One count reads at most this many entries from the beginnings of half hours, and as many from their ends. With hundreds of
-- steps it is a few of each.
local MOST_READ, LEAST_READ_OF_EACH = 1024, 4

-- Reads both ends of a half hour that has `size` entries, and takes those between as evenly spread. Calls `add` with each
-- score and 1, and for those between with the first score, their number and the last score.
local function sample(section, start, size, toScore, most, add)
  local first = back.read(section, position.of(start), position.of(math.min(toScore, start + back.HALF_HOUR.length)), most)
  for _, at in ipairs(first) do add(position.scoreOf(at), 1) end
  if #first < most or size == most then return end
  local last = back.readReversed(section, position.of(start), position.of(start + back.HALF_HOUR.length), math.min(most, size - most))
  for _, at in ipairs(last) do add(position.scoreOf(at), 1) end
  add(position.scoreOf(first[most]), size - most - #last, position.scoreOf(last[#last]))
end

-- A stretch that lies within one step has its count. A half hour that a step's edge cuts is sampled, so some of its entries may
-- be counted on the wrong side of that edge.
return function(section, from, to, step, counts)
  local function stepOf(score) return math.floor((score - from) / step) + 1 end

  local function add(score, count, lastScore)
    local span = (lastScore or score) - score + 1
    local function before(edge) return math.floor(count * math.max(0, math.min(1, (edge - score) / span)) + 0.5) end
    if score >= to or score + span <= from then return end
    for index = stepOf(math.max(score, from)), stepOf(math.min(score + span, to) - 1) do
      local edge = from + (index - 1) * step
      counts[index] = counts[index] + before(math.min(edge + step, to)) - before(edge)
    end
  end

  for _, at in ipairs(front.read(section.front, position.of(from), position.of(to), math.huge, {})) do add(position.scoreOf(at), 1) end
  if position.of(to) <= section.backFirst then return end

  -- Counts the stretches that lie within one step, and adds the others to `cut`.
  local function addWhole(stretch, fromScore, toScore, cut)
    local found = back.counts(section, stretch, math.max(fromScore, from), math.min(toScore, to))
    for at = 1, #found, 2 do
      local start, last = found[at], found[at] + stretch.length - 1
      if start >= from and last < to and stepOf(start) == stepOf(last) then
        counts[stepOf(start)] = counts[stepOf(start)] + found[at + 1]
      else
        cut[#cut + 1] = { start = start, ending = last + 1, size = found[at + 1] }
      end
    end
    return cut
  end

  local days, halfHours, runStart = addWhole(back.DAY, from, to, {}), {}, nil
  for index, day in ipairs(days) do
    -- Days in a row are read together.
    runStart = runStart or day.start
    if (days[index + 1] or day).start ~= day.ending then
      addWhole(back.HALF_HOUR, runStart, day.ending, halfHours)
      runStart = nil
    end
  end
  local most = math.max(LEAST_READ_OF_EACH, math.floor(MOST_READ / math.max(1, #halfHours)))
  for _, cut in ipairs(halfHours) do sample(section, cut.start, cut.size, to, most, add) end
end
