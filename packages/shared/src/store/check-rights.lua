#!lua flags=no-writes
-- Answers which of the commands in its argument this user may not run.
-- keys: format
local denied = {}
for _, command in ipairs(cjson.decode(ARGV[1])) do
  if not redis.acl_check_cmd(unpack(command)) then denied[#denied + 1] = command[1] end
end
return denied
