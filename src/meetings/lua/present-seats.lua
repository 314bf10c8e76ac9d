--#include prelude.lua

local function presentSeatIds()
  local ids = redis.call('ZRANGE', KEY.door, 0, -1)
  for _, member in ipairs(redis.call('ZRANGE', KEY.roster, 0, -1)) do ids[#ids + 1] = string.match(member, '^%S+') end
  return ids
end
