-- Counts the entries that a wake rule accepts for a seat, which is a subscription's backlog.
-- Input:  meeting, seat, rule, after
-- Output: count
--#include meetings/includes/marks.lua

local meeting = loadMeeting(input.meeting)
return reply({ count = meeting and countBetween(meeting, input.seat, input.rule, input.after, meeting.seq) or 0 })
