-- Finds a shard's overdue streams, and returns those that need a worker. It writes nothing when none is overdue.
-- One that has a live holder is noted on the holder's key, which the holder reads at each renewal. So the holder learns
-- of it even if it hears no hints, or does not know that the lease is its own.
-- Input:  nextSweepMs, timerHorizonMs
-- Output: by stream id, how long its lease has left; rows: the timers due within the horizon, names alternating with times
--#include events/includes/stream.lua

local OVERDUE_MS, MOST_PER_SWEEP = 1000, 500

local unleased = {}
for _, id in ipairs(redis.call('ZRANGE', SHARD_KEY.due(), '-inf', now - OVERDUE_MS, 'BYSCORE', 'LIMIT', 0, MOST_PER_SWEEP)) do
  local stream = loadStream(id)
  if not stream or stream.laneCount == 0 then
    redis.call('ZREM', SHARD_KEY.due(), id)
  else
    -- To the back of the line, so that a long line is worked through.
    redis.call('ZADD', SHARD_KEY.due(), now, id)
    local leftMs = stream.holder and redis.call('PTTL', SHARD_KEY.holder(stream.holder)) or 0
    if leftMs > 0 then redis.call('APPEND', SHARD_KEY.holder(stream.holder), id .. ' ') end
    -- A lease that would run out before the next sweep is handed off for the moment that it does.
    if leftMs <= input.nextSweepMs then unleased[id] = math.max(0, leftMs) end
  end
end
local timers = redis.call('ZRANGE', SHARD_KEY.timers(), '-inf', now + input.timerHorizonMs, 'BYSCORE', 'LIMIT', 0, MOST_PER_SWEEP, 'WITHSCORES')
return reply(unleased, timers)
