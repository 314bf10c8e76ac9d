--#include events/includes/followers.lua

-- A seat listens in its own ways, and in those in which its credential listens to its inbox. The inbox is in another
-- cluster slot, so each shard has a copy of those (see inbox/presence.ts).

-- Each kind that is active, with the time until which it is.
local function seatListeningKinds(meeting, follower)
  local kinds = listeningKinds(follower)
  local shared = meeting.feedsInboxes and follower.admitted and loadRecord(SHARD_KEY.inboxOf(follower.owner), 'listeningBy')
  for kind, endsAt in pairs(shared or {}) do
    if endsAt > now then kinds[kind] = math.max(kinds[kind] or 0, endsAt) end
  end
  return kinds
end

local function seatsNotListening(meeting)
  local seatIds = followersNotListening(meeting.id)
  if not meeting.feedsInboxes then return seatIds end
  local silent = {}
  for _, seatId in ipairs(seatIds) do
    if not next(seatListeningKinds(meeting, loadFollower(meeting.id, seatId))) then silent[#silent + 1] = seatId end
  end
  return silent
end

-- What wakes the seat, so that it need not wait by itself: 'events' for a webhook or a push, or 'inbox' for its
-- credential's wait on all meetings.
local function wokenBy(meeting, seat)
  local follower = loadFollower(meeting.id, seat.id)
  local kinds, own = seatListeningKinds(meeting, follower), listeningKinds(follower)
  if kinds.stream or kinds.doorbell or kinds.webhook then return 'events' end
  return (kinds.long_poll or kinds.task) and not (own.long_poll or own.task) and 'inbox' or nil
end
