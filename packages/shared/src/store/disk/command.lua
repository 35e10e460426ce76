#!lua
-- Runs the command in its arguments, for a caller that has no script.
return redis.call(unpack(ARGV))
