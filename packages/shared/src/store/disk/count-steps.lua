-- Counts a set's entries by their scores, from the counts that back.lua keeps for each stretch.
local back = require("back")
local front = require("front")
local position = require("position")

-- One count reads at most this many entries from the beginnings of stretches, and as many from their ends.
local MOST_READ, LEAST_READ_OF_EACH = 1024, 4

-- Reads both ends of a stretch that has `size` entries, and takes those between as evenly spread. Calls `add` with each
-- score and 1, and for those between with the first score, their number and the last score.
local function sample(section, start, size, toScore, most, add)
  local first = back.read(section, position.of(start), position.of(math.min(toScore, start + back.STRETCH)), most)
  for _, at in ipairs(first) do add(position.scoreOf(at), 1) end
  if #first < most or size == most then return end
  local last = back.readReversed(section, position.of(start), position.of(start + back.STRETCH), math.min(most, size - most))
  for _, at in ipairs(last) do add(position.scoreOf(at), 1) end
  add(position.scoreOf(first[most]), size - most - #last, position.scoreOf(last[#last]))
end

-- A stretch that lies within one step has its count. One that a step's edge cuts is sampled, so some of its entries may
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
  local stretches, cut = back.counts(section, from, to), {}
  for at = 1, #stretches, 2 do
    local start, last = stretches[at], stretches[at] + back.STRETCH - 1
    if start >= from and last < to and stepOf(start) == stepOf(last) then
      counts[stepOf(start)] = counts[stepOf(start)] + stretches[at + 1]
    else
      cut[#cut + 1] = at
    end
  end
  local most = math.max(LEAST_READ_OF_EACH, math.floor(MOST_READ / math.max(1, #cut)))
  for _, at in ipairs(cut) do sample(section, stretches[at], stretches[at + 1], to, most, add) end
end
