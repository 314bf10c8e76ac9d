--#include events/includes/forwarding.lua
--#include meetings/includes/marks.lua

-- A seat's id begins with its meeting's, and has eight characters more.
local function meetingIdOf(seatId)
  return 'mtg_' .. string.sub(seatId, #'seat_' + 1, -9)
end

-- Whether a subscription to the credential's inbox is suspended, as this shard was last told (see inbox/presence.ts).
local function isInboxUnreachable(owner)
  return redis.call('HGET', SHARD_KEY.inboxOf(owner), 'unreachable') == 'true'
end

-- Has the seat's entries forwarded to its credential's inbox, if that has one. The caller saves the meeting.
local function feedInbox(meeting, seat)
  local inbox = seat.status == 'seated' and redis.call('HGET', SHARD_KEY.inboxOf(seat.owner), 'id')
  if not inbox then return false end
  meeting.feedsInboxes = true
  startForwarding(meeting.id, { follower = seat.id, name = 'inbox', destination = inbox })
  if isInboxUnreachable(seat.owner) then noteReachabilityChange(meeting.id) end
  return true
end

-- The same for a seat that has just been seated or changed hands, which may have messages unread from before.
local function feedInboxWithUnread(meeting, seat)
  if feedInbox(meeting, seat) and seat.wasSeated and countNews(meeting, seat.id, seat.read) > 0 then
    nudgeDestination(meeting.id, seat.id)
  end
end
