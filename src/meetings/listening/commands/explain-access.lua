-- Says why a seat cannot follow its meeting, or cannot any longer.
-- Input:  meeting, seat, owner
-- Output: refusal, for a new request; reason, for a listener that it has ended
--#include meetings/includes/seat.lua

local _, seat = loadOwnSeat(input)
if not seat then return reply({ refusal = 'no_seat', reason = loadMeeting(input.meeting) and 'moved' or 'deleted' }) end
if seat.status ~= 'seated' then return reply({ refusal = 'seat_' .. seat.status, reason = seat.endedBy or 'left' }) end
return reply({ refusal = 'closed', reason = 'closed' })
