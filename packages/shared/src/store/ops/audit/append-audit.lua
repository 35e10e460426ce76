#!lua flags=allow-oom
-- Adds entries to an audit trail, and erases those past its bounds. An entry's score is its place: its time in
-- milliseconds times 1,000, raised where that is needed to keep every place apart.
local function whole(number) return string.format("%.0f", number) end

return function(meta, input)
  local key = meta.key
  local place = math.max(meta.nowMs * 1000 - 1, tonumber(redis.call("GET", key.last_audit_place)) or 0)
  for _, text in ipairs(input.texts) do
    place = place + 1
    redis.call("ZADD", key.trail, whole(place), whole(place) .. " " .. text)
  end
  redis.call("SET", key.last_audit_place, whole(place))
  redis.call("ZREMRANGEBYSCORE", key.trail, "-inf", whole((meta.nowMs - input.keepMs) * 1000))
  redis.call("ZREMRANGEBYRANK", key.trail, 0, -input.most - 1)
end
