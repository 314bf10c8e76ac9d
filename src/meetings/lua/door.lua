--#include seat-changes.lua

local meeting = loadManaged()
if not meeting then return refuse('no_meeting') end
local seat = loadRecord(KEY.seats, args.seat)
if not seat then return refuse('no_seat') end

local status = ({ admit = 'seated', deny = 'denied', remove = 'removed' })[args.action]
if seat.status == status then return reply({ status = status }) end
if args.action ~= 'remove' and seat.status ~= 'knocking' then return refuse('not_knocking') end

if args.action == 'admit' then
  if meeting.status == 'closed' then return refuse('closed') end
  setSeatStatus(meeting, seat, 'seated', 'joined')
  seat.wasSeated, seat.admittedAt, seat.joinedAt = true, meeting.seq, now
  saveSeat(seat)
  saveMeeting(meeting)
elseif isPresent(seat) then
  unseat(meeting, seat, status, 'removed')
else
  -- A seat that left could otherwise come back without knocking.
  seat.status = status
  saveSeat(seat)
end
return reply({ status = status })
