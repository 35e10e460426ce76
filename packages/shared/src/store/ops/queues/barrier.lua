#!lua flags=allow-oom
-- Writes nothing of use, so that WAIT can vouch for what was read from this node before.
return function(meta) redis.call("SET", meta.key.barrier, "") end
