#!lua flags=allow-oom
-- Claims tasks that are nearly due, and answers refs to them and to claims that nobody has started.
-- Safe from two pollers at once: a ref only invites a `start`, which decides.
local claims = require("claims")
local constants = require("constants")
local filing = require("filing")
local priorities = require("priorities")
local refs = require("refs")
local sorted = require("sorted")
local timers = require("timers")
local visits = require("visits")

-- A window that drains by half this fast doubles, and this slowly halves. So refs wait about a second in workers.
local GROW_UNDER_MS, SHRINK_OVER_MS = 300, 800

-- Answers the claims to publish again, since they may have been lost. Otherwise the window follows how fast it drains.
local function review(shard, claimed, window, standing, isLost)
  local pace, drainMs = claims.paceOf(shard), shard.nowMs - (window.fullAtMs or 0)
  if isLost then
    window.lapses, window.size = window.lapses + 1, math.max(claims.leastWindow(shard), math.floor(window.size / 2))
    window.lapseAtMs = shard.nowMs + math.min(pace.firstLapseMs * 2 ^ window.lapses, pace.maxLapseMs)
    return redis.call("ZRANGE", claimed, 0, -1, "WITHSCORES")
  end
  if window.fullAtMs and standing <= window.size / 2 then
    if drainMs < GROW_UNDER_MS * pace.slowness then window.size = math.min(claims.MAX_WINDOW, window.size * 2) end
    if drainMs > SHRINK_OVER_MS * pace.slowness then window.size = math.max(claims.leastWindow(shard), math.floor(window.size / 2)) end
  end
  return {}
end

-- Answers the first entries of `due`, with one more than fit if there is one, and how many of them to claim.
local function choose(shard, due, window, standing)
  local room = (shard.isPaused or shard.settings.pull) and 0 or math.max(0, window.size - standing)
  local fresh = sorted.upTo(due, shard.nowMs + constants.CLAIM_AHEAD_MS, room + 1, "WITHSCORES")
  local count, roomAhead = math.min(room, #fresh / 2), math.max(0, window.size * claims.SHARE_AHEAD - standing)
  while count > roomAhead and tonumber(fresh[2 * count]) > shard.nowMs do count = count - 1 end
  return fresh, count
end

-- Adds one priority's refs to `found`. Answers its window, and whether it has due tasks left.
local function claimAt(shard, priority, window, found)
  local nowMs, claimed = shard.nowMs, priorities.key(shard, "claimed", priority)
  local standing = claims.count(shard, priority)
  local isWatching = window.watched and redis.call("ZSCORE", claimed, window.watched)
  local entries = review(shard, claimed, window, standing, isWatching and window.lapseAtMs <= nowMs)
  -- Workers have claims of this shard left to start, so the new ones are in no hurry.
  local isRefill = window.fullAtMs ~= nil and standing > 0 and #entries == 0
  local fresh, count = choose(shard, priorities.key(shard, "due", priority), window, standing)
  for at = 1, 2 * count do entries[#entries + 1] = fresh[at] end

  -- Chosen before the new claims join, or a stream of backdated tasks could hide a lost claim for ever.
  if not isWatching then
    local oldest = standing > 0 and redis.call("ZRANGE", claimed, 0, 0, "WITHSCORES") or fresh
    window.watched, window.lapses = oldest[1], 0
    window.lapseAtMs = math.max(nowMs, tonumber(oldest[2]) or 0) + claims.paceOf(shard).firstLapseMs
  end
  if #fresh / 2 == count then
    window.fullAtMs = nil
  elseif count > 0 or not window.fullAtMs then
    window.fullAtMs = math.max(nowMs, tonumber(fresh[2]))
  end

  if #entries > 0 then found[#found + 1], found.isRefill = refs.toAll(shard, entries, priority), isRefill and found.isRefill ~= false end
  shard.budget.spent = shard.budget.spent + #entries / 2 / claims.MAX_WINDOW
  filing.claim(shard, priority, fresh, count)
  found.hadClaims, found.firstMs = found.hadClaims or standing > 0, math.min(found.firstMs, count > 0 and tonumber(fresh[2]) or math.huge)
  claims.writeWindow(shard, priority, standing + count > 0 and window)
  return standing + count > 0 and window, window.fullAtMs and tonumber(fresh[2 * count + 2]) <= nowMs
end

return function(shard, input)
  local windows, found, isUndone = claims.readWindows(shard), { firstMs = math.huge }, shard.isPaused or input.republish
  if isUndone then claims.undoAll(shard) end
  if input.republish then timers.set(shard, "republish", math.huge) end
  local hasBacklog = false
  for _, priority in ipairs(priorities.inUse(shard)) do
    local window = windows[priority]
    if isUndone or not window then window = claims.newWindow(shard, window and math.floor(window.size / 2)) end
    if hasBacklog then found.hadClaims = true else windows[priority], hasBacklog = claimAt(shard, priority, window, found) end
  end

  local reply = { refs = table.concat(found, "\n"), isRefill = found.isRefill or false }
  reply.hasLines = #found > 0 and redis.call("EXISTS", shard.key.parked) == 1
  timers[found.hadClaims and "request" or "set"](shard, "stall", claims.stallAtMs(shard, found.firstMs))
  reply.needsRequeue, reply.needsTrim = visits.plan(shard, windows, input.tidyInMs)
  return reply
end
