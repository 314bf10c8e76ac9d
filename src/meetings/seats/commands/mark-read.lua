-- Notes what a view has shown to a seat. What a join or a read returned also counts as read, and the seat remembers
-- where its read position was.
-- Input:  meeting, seat, owner, from, to, isRead
-- Output: nothing
--#include meetings/includes/read-position.lua

local meeting, seat = loadOwnSeat(input)
if not seat then return refuse('no_seat') end
markShown(seat, input.from, input.to)
local wasAt = seat.read
if input.isRead and advanceRead(meeting, seat, input.to) then
  positionBeforeRecentReads(seat)
  local latest = seat.reads[#seat.reads]
  if not latest or latest.at < now - 1000 then table.insert(seat.reads, { at = now, from = wasAt }) end
end
saveSeat(meeting, seat)
return reply({})
