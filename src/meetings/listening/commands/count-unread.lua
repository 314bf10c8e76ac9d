-- Counts a seat's unread messages, for its doorbell.
-- Input:  meeting, seat, owner, only?, since (the head at the last ring)
-- Output: read, head, count, newer (how many of them came after `since`), rule (which they were counted by)
--#include meetings/includes/marks.lua
--#include meetings/includes/seat.lua

local meeting, seat = loadOwnSeat(input)
if not seat then return reply({ read = 0, head = 0, count = 0, newer = 0, rule = 'all' }) end
local rule = input.only or (seat.lean and 'relevant' or 'notQuiet')
local counted = countUnread(meeting, seat, rule, input.since)
counted.rule = rule
return reply(counted)
