-- Moves a seat's read position past what a join or a read has returned, and remembers where it was.
-- Input:  meeting, seat, owner, to
-- Output: nothing
--#include meetings/includes/read-position.lua

local meeting, seat = loadOwnSeat(input)
if not seat then return refuse('no_seat') end
local from = seat.read
if advanceRead(meeting, seat, input.to) then
  positionBeforeRecentReads(seat)
  local latest = seat.reads[#seat.reads]
  if not latest or latest.at < now - 1000 then table.insert(seat.reads, { at = now, from = from }) end
  saveSeat(meeting, seat)
end
return reply({})
