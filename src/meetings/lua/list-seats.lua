--#include marks.lua

local rows = {}
for _, pair in ipairs(args.seats) do
  MEETING, args.seat = KEY.meeting .. pair.meeting, pair.seat
  local meeting, seat = loadOwnSeat()
  if seat then
    rows[#rows + 1] = cjson.encode({
      seat = seat.id, name = seat.name, status = seat.status, read = seat.read, lastMessageAt = meeting.lastMessageAt,
      meeting = { id = meeting.id, title = meeting.title, status = meeting.status },
      unread = seat.status == 'seated' and newsFor(meeting, seat.id, seat.read) or 0,
    })
  end
end
return reply({}, rows)
