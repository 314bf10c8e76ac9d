-- Admits or denies a seat that knocks, or removes any seat.
-- Input:  meeting, manager, seat, action ('admit', 'deny' or 'remove')
-- Output: status, the seat's
--#include meetings/includes/seating.lua

local meeting = loadManaged(input.meeting, input.manager)
if not meeting then return refuse('no_meeting') end
local seat = loadSeat(meeting, input.seat)
if not seat then return refuse('no_seat') end

local status = ({ admit = 'seated', deny = 'denied', remove = 'removed' })[input.action]
if seat.status == status then return reply({ status = status }) end
if input.action ~= 'remove' and seat.status ~= 'knocking' then return refuse('not_knocking') end

if input.action == 'admit' then
  if meeting.status == 'closed' then return refuse('closed') end
  admitSeat(meeting, seat)
elseif isPresent(seat) then
  unseat(meeting, seat, status, 'removed')
else
  -- A seat that left could otherwise come back without knocking.
  seat.status = status
end
saveSeat(meeting, seat)
saveMeeting(meeting)
return reply({ status = status })
