--#include marks.lua

local meeting, seat = loadOwnSeat()
if not seat then return reply({ count = 0, newer = 0, read = 0 }) end
return reply({
  read = seat.read,
  head = meeting.seq,
  count = newsFor(meeting, seat.id, seat.read, args.only),
  newer = newsFor(meeting, seat.id, math.max(seat.read, args.since), args.only),
})
