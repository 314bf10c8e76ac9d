-- Reads some of a credential's seats in one shard.
-- Input:  owner, seats: [{ meeting, seat }]
-- Output: rows: each seat that is still the credential's, with its meeting and its count of unread messages
--#include events/includes/read.lua
--#include meetings/includes/marks.lua
--#include meetings/includes/seat.lua

local rows = {}
for _, named in ipairs(input.seats) do
  named.owner = input.owner
  local meeting, seat = loadOwnSeat(named)
  if seat then
    rows[#rows + 1] = cjson.encode({
      seat = seat.id, name = seat.name, status = seat.status, lean = seat.lean or nil, lastMessageAt = meeting.lastMessageAt,
      read = seat.read, readEntryAt = timeAt(loadStream(meeting.id), seat.read),
      meeting = { id = meeting.id, title = meeting.title, status = meeting.status },
      unread = seat.status == 'seated' and countNews(meeting, seat.id, seat.read) or 0,
    })
  end
end
return reply({}, rows)
