-- Seats some of the manager's credentials at once, and wakes each with a message. One that is seated already is left so.
-- Input:  meeting, manager, invitees: [{ owner, name, nameKeys, newSeat, named }], where `named` says that the manager
--         chose the name; opening, for the invitations that come with a new meeting, which are made only once
-- Output: seats: [{ seat, name }]
--#include meetings/includes/arrival.lua
--#include meetings/includes/post.lua
--#include meetings/includes/seating.lua

local meeting = loadManaged(input.meeting, input.manager)
if not meeting then return refuse('no_meeting') end
if input.opening and meeting.hasOpeningInvitations then return reply({ seats = {} }) end
if meeting.status == 'closed' then return refuse('closed') end

local present = {}
for _, seatId in ipairs(presentSeatIds(meeting)) do present[#present + 1] = loadSeat(meeting, seatId) end

-- Under another name, a credential gets another seat.
local function seatOf(invitee)
  for _, seat in ipairs(present) do
    local hasName = seat.nameKeys[1] == invitee.nameKeys[1] or seat.invitedAs == invitee.nameKeys[1]
    if seat.owner == invitee.owner and (hasName or not invitee.named) then return seat end
  end
end

local invitees, arriving = {}, 0
for _, invitee in ipairs(input.invitees) do
  local revoked = redis.call('EXISTS', SHARD_KEY.revoked(invitee.owner)) == 1
  if revoked and not input.opening then return refuse('no_credential') end
  if not revoked then invitees[#invitees + 1] = invitee end
  if not revoked and not seatOf(invitee) then arriving = arriving + 1 end
end
if #present + arriving > LIMIT.seats then return refuse('too_many_seats') end
if not hasRoom(meeting, #invitees, 0) then return refuse('log_full') end

local function seatAtOnce(invitee)
  local seat = newSeat(meeting, invitee.newSeat, invitee.owner, input.manager)
  takeName(meeting, seat, invitee.name, invitee.nameKeys)
  seat.invitedAs, seat.read, seat.seenAt = invitee.nameKeys[1], meeting.seq, now
  setSeatStatus(meeting, seat, 'seated', 'joined')
  attachSeat(meeting, seat)
  -- As for a seat that was let in at the door, its first view brings the agenda.
  seat.wasSeated, seat.admittedAt, seat.joinedAt = true, meeting.seq, now
  present[#present + 1] = seat
  return seat
end

local seats = {}
for index, invitee in ipairs(invitees) do
  local seat = seatOf(invitee)
  if not seat or seat.status == 'knocking' then
    if seat then admitSeat(meeting, seat) else seat = seatAtOnce(invitee) end
    saveSeat(meeting, seat)
    postMessage(meeting, { role = 'room', kind = 'invited', to = { seat }, text = 'The manager invited ' .. seat.name .. ' to this meeting.' })
  end
  seats[index] = { seat = seat.id, name = seat.name }
end
meeting.hasOpeningInvitations = meeting.hasOpeningInvitations or input.opening
saveMeeting(meeting)
return reply({ seats = seats })
