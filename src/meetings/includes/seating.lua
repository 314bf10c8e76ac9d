--#include events/includes/lifecycle.lua
--#include meetings/includes/append.lua
--#include meetings/includes/assignment-changes.lua
--#include meetings/includes/inbox-feed.lua
--#include meetings/includes/seat.lua

-- How a seat comes and goes. The caller saves the seat and the meeting.

local function setSeatStatus(meeting, seat, status, change)
  local changesRoster = status == 'seated' or seat.status == 'seated'
  if seat.status == 'knocking' then settleNeed(meeting, 'knock') end
  seat.status = status
  local tags = { TAG.notMessage }
  if TABLE.announcedChanges[change] then tags[2], tags[3] = TAG.change, seatTag(TAG.ownChange, seat.id) end
  local revoked = status == 'left' and seat.endedBy == 'revoked' or nil
  local entry = { seat = seat.id, name = seat.name, change = change, revoked = revoked }
  appendToMeeting(meeting, 'participant', fieldsOf(entry), tags)
  if changesRoster then meeting.rosterSeq, meeting.alone = meeting.seq, nil end
  if status == 'knocking' then
    redis.call('ZADD', MEETING_KEY.door(meeting.id), meeting.seq, seat.id)
    raiseNeed(meeting, 'knock')
  else
    redis.call('ZREM', MEETING_KEY.door(meeting.id), seat.id)
  end
  if status == 'seated' then
    redis.call('HSET', MEETING_KEY.roster(meeting.id), seat.id, seat.name)
    clearNeed(meeting, 'empty')
  else
    redis.call('HDEL', MEETING_KEY.roster(meeting.id), seat.id)
  end
end

-- Ties a present seat to its credential, which can then list it and follow the meeting through it.
local function attachSeat(meeting, seat)
  addFollower(meeting.id, {
    id = seat.id, name = seat.name, owner = seat.owner, admitted = seat.status == 'seated',
    account = seat.user or ('guests of ' .. meeting.manager), guest = not seat.user,
  })
  redis.call('SADD', SHARD_KEY.seatsOf(seat.owner), seat.id)
  feedInboxWithUnread(meeting, seat)
end

-- Lets in a seat that is knocking.
local function admitSeat(meeting, seat)
  setSeatStatus(meeting, seat, 'seated', 'joined')
  admitFollower(meeting.id, seat.id)
  seat.wasSeated, seat.admittedAt, seat.joinedAt = true, meeting.seq, now
  feedInboxWithUnread(meeting, seat)
end

-- Unties a seat from its credential, and ends its subscriptions for this reason.
local function detachSeat(meeting, seat, reason)
  seat.seenAt = math.max(seat.seenAt, removeFollower(meeting.id, seat.id, reason))
  redis.call('SREM', SHARD_KEY.seatsOf(seat.owner), seat.id)
  -- It may have been this credential's inbox that could not be reached.
  if meeting.needs and meeting.needs.delivery then noteReachabilityChange(meeting.id) end
end

-- For a meeting that a seat has just left. A lean seat that stays behind alone is woken, or its model would wait for ever.
local function noteIfAlone(meeting)
  if meeting.status == 'closed' or redis.call('HLEN', MEETING_KEY.roster(meeting.id)) ~= 1 then return end
  meeting.alone = true
  local last = loadSeat(meeting, redis.call('HKEYS', MEETING_KEY.roster(meeting.id))[1])
  if last.lean and hasRoom(meeting, 1, 0) then
    postMessage(meeting, { role = 'room', kind = 'alone', to = { last }, text = 'The other agents have left.' })
  end
end

local function unseat(meeting, seat, status, reason)
  local change, wasSeated = status, seat.status == 'seated'
  if seat.status == 'knocking' then change = status == 'left' and 'withdrew' or 'denied' end
  seat.endedBy = reason
  detachSeat(meeting, seat, reason)
  redis.call('HDEL', MEETING_KEY.names(meeting.id), unpack(seat.nameKeys))
  setSeatStatus(meeting, seat, status, change)
  redis.call('ZADD', MEETING_KEY.departed(meeting.id), meeting.seq, seat.id)
  -- A manager who removes the last seat needs no telling.
  if change == 'left' and redis.call('HLEN', MEETING_KEY.roster(meeting.id)) == 0 then raiseNeed(meeting, 'empty') end
  leaveAssignments(meeting, seat)
  if wasSeated then noteIfAlone(meeting) end
end
