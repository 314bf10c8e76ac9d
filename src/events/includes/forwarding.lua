--#include events/includes/subscriptions.lua

-- A forwarding lane appends pointers to another stream, where a webhook's lane would send requests. It is no way of
-- listening, so no follower lists it. `follower` names whom it forwards for, who need not be one of the stream's.

local function forwardingId(followerId)
  return 'forward_' .. followerId
end

-- `forwarding` is { follower, name, destination, filter? }, where `name` is an event type made by `forwardingType`.
-- It starts after the latest entry, and runs until it is stopped, its follower is removed, or the stream ends.
-- Starting it again changes nothing.
local function startForwarding(streamId, forwarding)
  local stream = loadStream(streamId)
  forwarding.id = forwardingId(forwarding.follower)
  if stream.closed or loadSubscription(streamId, forwarding.id) then return end
  forwarding.stream, forwarding.kind, forwarding.createdAt, forwarding.actions = streamId, 'forward', now, {}
  forwarding.lane = string.sub(redis.sha1hex(nonce .. forwarding.id .. stream.revision), 1, 10)
  local head = headOf(stream)
  addLane(stream, forwarding, string.format('{"cursor":%d,"watermark":%d}', head, head))
end

-- What has not been forwarded yet never will be.
local function stopForwarding(streamId, followerId)
  local forwarding = loadSubscription(streamId, forwardingId(followerId))
  if forwarding then endSubscription(loadStream(streamId), forwarding, 'unsubscribed') end
end

-- Has the lane tell its destination that something other than the log has changed for its follower.
local function nudgeDestination(streamId, followerId)
  local forwarding = loadSubscription(streamId, forwardingId(followerId))
  if not forwarding then return end
  queueAction(forwarding, {}, { type = 'refresh' })
  saveSubscription(forwarding)
  revise(loadStream(streamId), forwarding.lane)
end
