--#include prelude.lua

-- A mark is a tag and a seq. Counting marks says what is new for a seat without reading the log.
local NOT_A_MESSAGE, FOR_ALL, FROM, TO, FROM_FOR_ALL = 'p', 'a', 'f', 't', 'o'
local MARK_BYTES = 80

local function seatTag(kind, seatId)
  return kind .. string.sub(seatId, -8)
end

local function mark(tag, seq)
  return string.format('%s:%08d', tag, seq)
end

local function marksAfter(tag, seq)
  return redis.call('ZLEXCOUNT', KEY.marks, '(' .. mark(tag, seq), '(' .. tag .. ';')
end

-- How many messages after `after` wake this seat: the count of what `wakes` in entries.ts accepts.
local function newsFor(meeting, seatId, after, only)
  if after >= meeting.lastMessageSeq then return 0 end
  if only == 'mentions' then
    return marksAfter(seatTag(TO, seatId), after) + marksAfter(FOR_ALL, after) - marksAfter(seatTag(FROM_FOR_ALL, seatId), after)
  end
  return meeting.seq - after - marksAfter(NOT_A_MESSAGE, after) - marksAfter(seatTag(FROM, seatId), after)
end
