#!lua flags=allow-oom
-- Gives a key, or with `field` one of its fields, the value `new`. With `old` it acts only if that is the present value,
-- and answers whether it did. An empty value is none.
return function(slot, input)
  local key, field = slot.key.subject, input.field
  local present = input.old and (field and redis.call("HGET", key, field) or not field and redis.call("GET", key) or "")
  if present ~= input.old then return false end
  if field then
    redis.call("HSET", key, field, input.new)
  elseif input.new == "" then
    redis.call("DEL", key)
  else
    redis.call("SET", key, input.new)
  end
  return true
end
