-- A shard's keys, by the names that keys.ts has for them. Each is made when a script first uses it, since passing
-- all that it might use would cost more than most calls' work.
local constants = require("constants")

local KEYS_OF = {
  __index = function(key, name)
    key[name] = key[constants.PARTITION_KEYS[name] and 1 or 2] .. (constants.STORED_AS[name] or name)
    return key[name]
  end,
}

return function(prefix, queue) return setmetatable({ prefix, prefix .. "q:" .. queue .. "/" }, KEYS_OF) end
