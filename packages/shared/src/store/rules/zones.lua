-- Scripts have no time zone database. So each partition has a table for each zone in use, which zones.ts writes.
local DAY_MS = 86400000

-- By partition and name. `wanted` has the names of those that are missing or old, for a caller that can supply them.
local zones, known = { wanted = {} }, {}

-- Nil unless it covers the present, and the week or so in which any hours open again.
function zones.read(shard, name)
  local id = shard.prefix .. name
  if known[id] == nil then
    local stored = redis.call("HGET", shard.key.zones, name)
    local zone = stored and cjson.decode(stored)
    known[id] = zone and zone.fromMs <= shard.nowMs and zone.periods[#zone.periods].untilMs > shard.nowMs + 30 * DAY_MS and zone
    if not known[id] or zone.madeAtMs < shard.nowMs - DAY_MS then zones.wanted[#zones.wanted + 1] = name end
  end
  return known[id] or nil
end

return zones
