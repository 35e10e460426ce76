-- A rate, a concurrency and a breaker span all of a queue's shards, so its limiter keeps them: see permits.lua. A task
-- begins only with a permit from there. That must be for today's settings, and must not have outlasted its holder's count.
local limit = {}

function limit.hold(shard, request)
  if not shard.settings.limited then return end
  local permit = request.permit
  return not (permit and permit.version >= shard.settings.version and permit.untilMs >= shard.nowMs) and "needs-permits"
end

return limit
