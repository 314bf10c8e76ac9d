--#include ../../meetings/lua/owe.lua

-- Finds overdue meetings, and returns those that need a worker. One with a live holder is noted on the holder's key,
-- which the holder reads at each renewal even if it hears no wake-ups or does not know that the lease is its own.
local OVERDUE_MS, MOST_PER_SWEEP = 1000, 500

local unheld = {}
for _, id in ipairs(redis.call('ZRANGE', KEY.due, '-inf', now - OVERDUE_MS, 'BYSCORE', 'LIMIT', 0, MOST_PER_SWEEP)) do
  MEETING = KEY.meeting .. id
  local meeting = loadEvenIfDeleted()
  if not meeting or meeting.lanes == 0 then
    redis.call('ZREM', KEY.due, id)
  else
    -- To the back of the line, so that a long line is worked through.
    redis.call('ZADD', KEY.due, now, id)
    if isHeld(meeting) then redis.call('APPEND', KEY.holder .. meeting.holder, id .. ' ') else unheld[#unheld + 1] = id end
  end
end
return reply({}, unheld)
