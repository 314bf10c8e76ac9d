-- Makes a user's subscription to their notifications, with no challenge, or gives it a new URL.
-- What was owed to the old URL goes to the new one, at once.
-- Input:  stream, user, subscription
-- Output: sealedSecret, which stays the same for as long as the subscription lasts
--#include events/includes/lifecycle.lua

if not loadStream(input.stream) then
  createStream(input.stream, input.user)
  addFollower(input.stream, { id = input.user, name = 'manager', owner = input.user, account = input.user, admitted = true })
end
local stream, follower = loadStream(input.stream), loadFollower(input.stream, input.user)
if not follower then return refuse('revoked') end

local subscription = loadSubscription(stream.id, input.subscription.id)
if subscription then
  subscription.url = input.subscription.url
  queueAction(subscription, loadRecord(STREAM_KEY.progress(stream.id), subscription.lane), { type = 'refresh' })
  saveSubscription(subscription)
  revise(stream, subscription.lane)
else
  subscription = input.subscription
  subscription.owner, subscription.account, subscription.followerName = follower.owner, follower.account, follower.name
  subscription.createdAt, subscription.actions = now, {}
  local head = headOf(stream)
  startLane(stream, follower, subscription, string.format('{"cursor":%d,"watermark":%d}', head, head))
  saveFollower(stream.id, follower)
end
return reply({ sealedSecret = subscription.sealedSecret })
