-- Asks a lane to replay or skip events. A subscription that its stream's closing ended gets a lane again for that.
-- Input:  stream, manager, id, action { type, seqs }; dismissMissed, to drop the record of what it missed
-- Output: nothing
--#include events/includes/archive.lua
--#include events/includes/subscriptions.lua

local MOST_PENDING = 20
-- A lane that is brought back lasts at least this long, even if its subscription's own time is over.
local REVIVED_FOR_MS = 86400000

local stream = loadManagedStream(input.stream, input.manager)
if not stream then return refuse('no_stream') end

local subscription = loadSubscription(stream.id, input.id)
if isLive(subscription) then
  if input.dismissMissed then subscription.missed = nil end
  queueAction(subscription, loadRecord(STREAM_KEY.progress(stream.id), subscription.lane), input.action)
  if #subscription.actions > MOST_PENDING then return refuse('too_many_actions') end
  saveSubscription(subscription)
  revise(stream, subscription.lane)
  return reply({})
end

local archived = loadArchived(stream.id, input.id)
if not archived then return refuse('no_subscription') end
subscription = archived.subscription
local follower = subscription.ended == 'closed' and loadCaller(subscription)
if not follower then
  if input.action.type == 'replay' then return refuse('not_replayable') end
  if input.dismissMissed then
    removeArchived(stream.id, input.id)
  else
    -- No lane will apply it, but whoever reads the record does.
    queueAction(subscription, cjson.decode(archived.progress), input.action)
    archive(subscription, archived.progress)
  end
  return reply({})
end
removeArchived(stream.id, input.id)
if input.dismissMissed then subscription.missed = nil end
-- A new lane id, so that no worker takes it for the lane that it has just retired.
subscription.lane, subscription.ended, subscription.revived = string.sub(redis.sha1hex(nonce), 1, 10), nil, true
subscription.expiresAt = subscription.expiresAt and math.max(subscription.expiresAt, now + REVIVED_FOR_MS)
local progress = cjson.decode(archived.progress)
queueAction(subscription, progress, { type = 'revive' })
queueAction(subscription, progress, input.action)
startLane(stream, follower, subscription, archived.progress)
saveFollower(stream.id, follower)
return reply({})
