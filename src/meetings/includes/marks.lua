--#include meetings/includes/meeting.lua

-- A mark is a tag and a seq, in a sorted set. Counting marks says what is new for a seat without reading the log.
-- The tags, and the rules that count them, come from the tables in messages/wake-rules.ts.
local MARK_BYTES = 80

local function seatTag(tag, seatId)
  return tag .. string.sub(seatId, -8)
end

local function markOf(tag, seq)
  return string.format('%s:%08d', tag, seq)
end

local function countMarks(meeting, tag, after, through)
  return redis.call('ZLEXCOUNT', MEETING_KEY.marks(meeting.id), '(' .. markOf(tag, after), '[' .. markOf(tag, through))
end

-- The seq of the first mark with this tag after `after`, if there is one.
local function nextMark(meeting, tag, after)
  local mark = redis.call('ZRANGE', MEETING_KEY.marks(meeting.id), '(' .. markOf(tag, after), '(' .. tag .. ';', 'BYLEX', 'LIMIT', 0, 1)[1]
  return mark and tonumber(string.sub(mark, -8))
end

-- The seqs of the last `count` marks with this tag, up to `through` or the end, newest first.
local function latestMarks(meeting, tag, count, through)
  local last = '[' .. markOf(tag, through or meeting.seq)
  local marks = redis.call('ZRANGE', MEETING_KEY.marks(meeting.id), last, '(' .. tag .. ':', 'BYLEX', 'REV', 'LIMIT', 0, count)
  for index, mark in ipairs(marks) do marks[index] = tonumber(string.sub(mark, -8)) end
  return marks
end

-- How many messages have after < seq <= through.
local function countMessages(meeting, after, through)
  return through - after - countMarks(meeting, TAG.notMessage, after, through)
end

-- The rule that wakes a seat which listens for `only`, or has not chosen.
local function wakeRuleOf(seat, only)
  return only or (seat.lean and 'relevant' or 'all')
end

-- How many entries with after < seq <= through wake this seat under the named rule.
local function countBetween(meeting, seatId, ruleName, after, through)
  if after >= through then return 0 end
  local count = 0
  for _, term in ipairs(ROW.wakeRules(ruleName)) do
    local tag = term.ofSeat and seatTag(term.tag, seatId) or term.tag
    count = count + term.sign * (tag and countMarks(meeting, tag, after, through) or through - after)
  end
  return count
end

-- How many messages after `after` wake this seat.
local function countNews(meeting, seatId, after, only)
  return countBetween(meeting, seatId, only or 'all', after, meeting.lastMessageSeq)
end

-- What a doorbell needs to know. `newer` counts the unread messages after `since`.
local function countUnread(meeting, seat, only, since)
  local count = countNews(meeting, seat.id, seat.read, only)
  local newer = since > seat.read and countNews(meeting, seat.id, since, only) or count
  return { read = seat.read, head = meeting.seq, count = count, newer = newer }
end

-- The position just before the first message after `after` that wakes this seat, or nil if there is none.
-- The step doubles and then halves, so skipping n entries takes about 2 log n counts.
local function positionBeforeNews(meeting, seatId, after, only)
  local last, low, step = meeting.lastMessageSeq, after, 1
  local function hasNewsThrough(seq) return countBetween(meeting, seatId, only, after, math.min(seq, last)) > 0 end
  while not hasNewsThrough(low + step) do
    low, step = low + step, step * 2
    if low >= last then return nil end
  end
  while step > 1 do
    step = step / 2
    if not hasNewsThrough(low + step) then low = low + step end
  end
  return low
end
