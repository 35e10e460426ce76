-- A pull queue's tasks wait for a take, and no other queue's can be taken.
local consumer = {}

function consumer.hold(shard, request) return shard.settings.pull ~= request.isTake and "other-consumer" end

return consumer
