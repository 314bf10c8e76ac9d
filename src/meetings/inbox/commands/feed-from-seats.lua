-- Has some of the seats that a credential had before its inbox feed it.
-- Input:  owner, seats: [{ meeting, seat }]
-- Output: rows: the ids of those with unread messages
--#include meetings/includes/inbox-feed.lua
--#include meetings/includes/seat.lua

local rows = {}
for _, named in ipairs(input.seats) do
  named.owner = input.owner
  local meeting, seat = loadOwnSeat(named)
  if seat and feedInbox(meeting, seat) then
    saveMeeting(meeting)
    if countNews(meeting, seat.id, seat.read) > 0 then rows[#rows + 1] = seat.id end
  end
end
return reply({}, rows)
