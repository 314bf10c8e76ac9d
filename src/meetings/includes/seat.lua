--#include events/includes/followers.lua
--#include meetings/includes/meeting.lua

-- While a seat is present, the meeting's stream has a follower with the seat's id.
local function isPresent(seat)
  return seat.status == 'seated' or seat.status == 'knocking'
end

local function loadSeat(meeting, seatId)
  return loadRecord(MEETING_KEY.seats(meeting.id), seatId)
end

local function saveSeat(meeting, seat)
  saveRecord(MEETING_KEY.seats(meeting.id), seat.id, seat)
end

-- The meeting and seat that a request names, if its credential owns the seat, and else why it is refused.
local function loadOwnSeat(request)
  local meeting = loadMeeting(request.meeting)
  local seat = meeting and loadSeat(meeting, request.seat)
  if seat and seat.owner == request.owner then return meeting, seat end
  local revoked = seat and seat.endedBy == 'revoked' and seat.user == request.ownersUser
  return nil, nil, revoked and 'seat_revoked' or 'no_seat'
end

-- The meeting of a request that comes from either its manager or a seat, the seat if any, and else why it is refused.
local function loadSpeaker(request)
  if request.manager then return loadManaged(request.meeting, request.manager), nil, 'no_meeting' end
  return loadOwnSeat(request)
end

local function presentSeatIds(meeting)
  local ids = redis.call('ZRANGE', MEETING_KEY.door(meeting.id), 0, -1)
  for _, id in ipairs(redis.call('HKEYS', MEETING_KEY.roster(meeting.id))) do ids[#ids + 1] = id end
  return ids
end

-- Says whether the seat changed. The caller saves it.
local function markSeen(seat)
  if now - seat.seenAt < SEEN_PRECISION_MS then return false end
  seat.seenAt = now
  return true
end

-- Notes that the seat is waiting, by 'long_poll' or by 'task'.
local function markWaiting(meeting, seat, kind)
  if isPresent(seat) then markPulling(meeting.id, loadFollower(meeting.id, seat.id), kind) end
end

-- A seat that was invited has not joined through any client, so its first call decides whether it is lean.
-- Says whether the seat changed. The caller saves it.
local function settleLean(seat, leanByDefault)
  if seat.lean ~= nil then return false end
  seat.lean = leanByDefault == true
  return true
end
