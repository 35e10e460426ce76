-- A group's breaker, and the pauses that Belfry gives a group. A group has a `health` from a failure until a success:
--   failures   in a row
--   sinceMs    the first of them
--   openedMs   when they opened the breaker, or 0
--   lastMs     the last of them, or the start of a later probe
local notices = require("notices")

-- A group with no tasks forgets its failures after this long, unless its breaker counts in longer times.
local KEEP_MS = 24 * 3600 * 1000

local health = {}

-- Whether it opens, and until when, follows from the settings and the clock as they are now.
function health.apply(shard, group)
  local own, breaker = group.health, group.breaker
  if not breaker then group.health = nil; return end
  own.sinceMs, own.lastMs = math.min(own.sinceMs, shard.nowMs), math.min(own.lastMs, shard.nowMs)
  own.openedMs = own.failures < breaker.failures and 0 or own.openedMs > 0 and own.openedMs or shard.nowMs
  -- `lastMs` is rounded down, and the whole cooldown must pass.
  group.probeAtMs = own.openedMs > 0 and own.lastMs + breaker.cooldownMs + 1 or 0
end

function health.clear(group) group.health, group.probeAtMs = nil, 0 end

-- One that begins while the breaker is open is a probe.
function health.noteStart(shard, group)
  if group.probeAtMs == 0 then return end
  group.health.lastMs = shard.nowMs
  health.apply(shard, group)
end

function health.noteFailure(shard, group)
  local own = group.health or { failures = 0, sinceMs = shard.nowMs, openedMs = 0 }
  group.health, own.failures, own.lastMs = own, own.failures + 1, shard.nowMs
  health.apply(shard, group)
end

function health.pause(tasks, group, reason)
  if group.pause then return end
  group.pause, group.isUnsettled = reason, true
  if tasks.shard.settings.hasOnFailure then notices.addForGroup(tasks, group.name, reason) end
end

-- Pauses or forgets, if it is time. Otherwise it notes when that will be, as `reviewAtMs`.
function health.review(tasks, group)
  local own, breaker, nowMs = group.health, group.breaker, tasks.shard.nowMs
  local pauseAtMs = own.openedMs > 0 and breaker.pauseAfterMs and not group.pause and own.sinceMs + breaker.pauseAfterMs or math.huge
  local forgetAtMs = group.unfinished == 0 and own.lastMs + math.max(KEEP_MS, breaker.cooldownMs, breaker.pauseAfterMs or 0) or math.huge
  if pauseAtMs <= nowMs then health.pause(tasks, group, "failing") end
  if forgetAtMs <= nowMs then return health.clear(group) end
  group.reviewAtMs = math.min(forgetAtMs, group.pause and math.huge or pauseAtMs)
end

return health
