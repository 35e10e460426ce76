#!lua flags=allow-oom
-- Stores a queue's document under another key, unless it has changed. Its version stays, since its content does.
return function(meta, input)
  if redis.call("HGET", meta.key.queues, input.name) == input.old then redis.call("HSET", meta.key.queues, input.name, input.new) end
end
