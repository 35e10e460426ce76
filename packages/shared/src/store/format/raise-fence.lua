#!lua flags=allow-oom
-- Shuts the scripts of every earlier format out of one slot. It always writes, so that WAIT vouches for the fence.
return function(slot) redis.call("SET", slot.key.fence, require("constants").FORMAT) end
