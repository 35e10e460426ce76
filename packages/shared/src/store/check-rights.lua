#!lua flags=no-writes
-- Answers which of these commands this user may not run. It names key.format only to reach the store's node.
return function(_, commands)
  local denied = {}
  for _, command in ipairs(commands) do
    if not redis.acl_check_cmd(unpack(command)) then denied[#denied + 1] = command[1] end
  end
  return denied
end
