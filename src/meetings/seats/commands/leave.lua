-- Gives up a seat. Repeating it changes nothing.
-- Input:  meeting, seat, owner, reason ('left' or 'revoked')
-- Output: status, the seat's
--#include meetings/includes/seating.lua

local meeting, seat = loadOwnSeat(input)
if not seat then return refuse('no_seat') end
if isPresent(seat) then
  unseat(meeting, seat, 'left', input.reason)
  saveSeat(meeting, seat)
  saveMeeting(meeting)
end
return reply({ status = seat.status })
