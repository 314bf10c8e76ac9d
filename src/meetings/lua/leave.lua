--#include seat-changes.lua

local meeting, seat = loadOwnSeat()
if not seat then return refuse('no_seat') end
if isPresent(seat) then unseat(meeting, seat, 'left', args.reason) end
return reply({ status = seat.status })
