--#include redis/includes/prelude.lua

-- A timer's name is its kind and its subject, joined by a dot. See delivery/timers.ts.

local function setTimer(name, at)
  redis.call('ZADD', SHARD_KEY.timers(), at, name)
end

local function clearTimer(name)
  redis.call('ZREM', SHARD_KEY.timers(), name)
end
