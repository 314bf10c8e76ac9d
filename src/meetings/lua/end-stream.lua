--#include seat.lua

local _, seat = loadOwnSeat()
if seat and seat.streams[args.stream] then
  seat.streams[args.stream], seat.seenAt = nil, now
  saveSeat(seat)
end
return reply({})
