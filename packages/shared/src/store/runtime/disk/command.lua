#!lua
-- Runs commands, for callers that have no script. Each comes as the number of its words, and then those.
local replies, at = {}, 1
while ARGV[at] do
  local last = at + ARGV[at]
  local succeeded, reply = pcall(redis.call, unpack(ARGV, at + 1, last))
  replies[#replies + 1], at = succeeded and reply or not succeeded and { err = "ERR " .. tostring(reply) }, last + 1
end
return replies
