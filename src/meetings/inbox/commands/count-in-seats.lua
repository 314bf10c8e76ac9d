-- Counts the unread messages of some of a credential's seats in one shard.
-- Input:  owner, rule, seats: [{ meeting, seat, since }]
-- Output: by seat id, for those that have any: read, head, count, newer (how many of them came after `since`)
--#include meetings/includes/marks.lua
--#include meetings/includes/seat.lua

local unread = {}
for _, named in ipairs(input.seats) do
  named.owner = input.owner
  local meeting, seat = loadOwnSeat(named)
  local counted = seat and seat.status == 'seated' and countUnread(meeting, seat, input.rule, named.since)
  if counted and counted.count > 0 then unread[seat.id] = counted end
end
return reply(unread)
