-- Nothing starts or expires in a queue that is paused, alone or with everything. A resume asks for the timers that it held.
local pause = {}

function pause.hold(shard) return shard.settings.paused and "paused" or shard.isAllPaused and "all-paused" end

return pause
