--#include read-position.lua
--#include seat.lua

local meeting, seat = loadOwnSeat()
if not seat then return refuse('no_seat') end
local from = seat.read
if advanceRead(meeting, seat, args.to) then
  positionBeforeRecentReads(seat)
  local latest = seat.reads[#seat.reads]
  if not latest or latest.at < now - 1000 then table.insert(seat.reads, { at = now, from = from }) end
  saveSeat(seat)
end
return reply({})
