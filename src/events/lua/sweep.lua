--#include ../../meetings/lua/prelude.lua

-- Finds overdue meetings, and returns those that need a worker. One with a live holder is noted on the holder's key,
-- which the holder reads at each renewal even if it hears no wake-ups or does not know that the lease is its own.
local OVERDUE_MS, MOST_PER_SWEEP = 1000, 500

-- Meeting ids, each with the time that its lease has left.
local unheld = {}
for _, id in ipairs(redis.call('ZRANGE', KEY.due, '-inf', now - OVERDUE_MS, 'BYSCORE', 'LIMIT', 0, MOST_PER_SWEEP)) do
  MEETING = KEY.meeting .. id
  local meeting = loadEvenIfDeleted()
  if not meeting or meeting.lanes == 0 then
    redis.call('ZREM', KEY.due, id)
  else
    -- To the back of the line, so that a long line is worked through.
    redis.call('ZADD', KEY.due, now, id)
    local leftMs = meeting.holder and redis.call('PTTL', KEY.holder .. meeting.holder) or 0
    if leftMs > 0 then redis.call('APPEND', KEY.holder .. meeting.holder, id .. ' ') end
    -- A lease that would run out before the next sweep is handed off for the moment that it does.
    if leftMs <= args.nextSweepMs then unheld[id] = math.max(0, leftMs) end
  end
end
return reply(unheld)
