-- The end of a script that serves several shards. It runs the script, as `main`, once for each.
-- A shard that fails answers false, and holds up no other. So does one past the call's budget. Each then runs alone.
if #ARGV == 2 then return { main() } end

local allKeys, allArguments, replies = KEYS, ARGV, {}
local keysEach = 2 * #allKeys / #allArguments
for index = 1, #allArguments / 2 do
  KEYS = { unpack(allKeys, (index - 1) * keysEach + 1, index * keysEach) }
  ARGV = { unpack(allArguments, 2 * index - 1, 2 * index) }
  local before = made
  made = {}
  for _, name in ipairs(LASTING) do made[name] = before[name] end
  local succeeded, reply = false, nil
  if not made.budget or made.budget.spent < 1 then succeeded, reply = pcall(main) end
  replies[index] = succeeded and reply
end
return replies
