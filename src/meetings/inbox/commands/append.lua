-- Appends one seat's pointers to an inbox, and notes under which wake rules the seat may have something unread.
-- Input:  stream, pointers (each with the `rules` that accept it), nudged? (a seat whose read position has moved)
-- Output: nothing
--#include events/includes/pointers.lua
--#include meetings/includes/inbox.lua

local obstacle = whyNoPointers(input.stream)
if obstacle then return refuse(obstacle) end

local inbox, latest, seatId = loadInbox(input.stream), {}, input.nudged
for _, pointer in ipairs(withoutRepeats(inbox.id, input.pointers)) do
  -- The difference between these and the inbox's own counts is a subscription's backlog.
  pointer.counts, seatId = inbox.counts, pointer.follower
  local seq = appendEntry(inbox.id, 'pointer', fieldsOf(pointer))
  for _, rule in ipairs(pointer.rules) do inbox.counts[rule], latest[rule] = (inbox.counts[rule] or 0) + 1, seq end
end
saveInbox(inbox)

local nudgeSeq = input.nudged and appendEntry(inbox.id, 'nudge', fieldsOf({ counts = inbox.counts }))
for _, rule in ipairs(TABLE.unreadRules) do
  local key, seq = candidatesKey(inbox.id, rule), nudgeSeq or latest[rule]
  if seq and redis.call('ZADD', key, seq, seatId) == 1 then redis.call('ZREMRANGEBYRANK', key, 0, -LIMIT.unreadSeatsPerInbox - 1) end
end
return reply({})
