-- An entry of a sorted set as one string: its score in eight digits of base 128, the byte 254, and its member. Positions
-- sort by bytes as entries sort in Redis. Members are UTF-8, so none has the byte 254 or 255. Scores are whole.
local LEAST_SCORE, MOST_SCORE = -1e15, 8e15
local DIGITS, HALF = 8, 128 ^ 4

local sub, byte, char, floor = string.sub, string.byte, string.char, math.floor

local position = { FIRST = "", LAST = "\255", MEMBER_AT = DIGITS + 2 }

local function fourDigits(number)
  local a, b, c = number % 2097152, number % 16384, number % 128
  return char((number - a) / 2097152, (a - b) / 16384, (b - c) / 128, c)
end

-- A batch mostly has one score.
local lastScore, lastStart

-- With no member, it comes before every entry of that score.
function position.of(score, member)
  if score ~= lastScore then
    local whole = floor(score)
    whole = (whole < LEAST_SCORE and LEAST_SCORE or whole > MOST_SCORE and MOST_SCORE or whole) - LEAST_SCORE
    local low = whole % HALF
    lastScore, lastStart = score, fourDigits((whole - low) / HALF) .. fourDigits(low) .. "\254"
  end
  return member and lastStart .. member or lastStart
end

function position.scoreOf(at)
  local a, b, c, d, e, f, g, h = byte(at, 1, DIGITS)
  return (((a * 128 + b) * 128 + c) * 128 + d) * HALF + ((e * 128 + f) * 128 + g) * 128 + h + LEAST_SCORE
end

function position.scoreText(at) return string.format("%d", position.scoreOf(at)) end

function position.after(at) return at .. "\0" end

-- Ranges include their start and not their end. These two give either, from a bound as ZRANGE takes it.
function position.ofScoreBound(bound, isEnd)
  if bound == "-inf" or bound == "+inf" then return bound == "-inf" and position.FIRST or position.LAST end
  local isOpen = not tonumber(bound)
  local score = tonumber(isOpen and sub(bound, 2) or bound)
  return position.of(isOpen ~= isEnd and floor(score) + 1 or math.ceil(score))
end

function position.ofLexBound(bound, isEnd)
  if bound == "-" or bound == "+" then return bound == "-" and position.FIRST or position.LAST end
  local at = position.of(0, sub(bound, 2))
  return (sub(bound, 1, 1) == "(") ~= isEnd and position.after(at) or at
end

-- As ZRANGE answers them.
function position.toReply(all, withScores)
  local reply, memberAt, startOfText, text = {}, position.MEMBER_AT, nil, nil
  for index = 1, #all do
    local at = all[index]
    if withScores then
      local start = sub(at, 1, DIGITS)
      if start ~= startOfText then startOfText, text = start, position.scoreText(start) end
      reply[2 * index - 1], reply[2 * index] = sub(at, memberAt), text
    else
      reply[index] = sub(at, memberAt)
    end
  end
  return reply
end

return position
