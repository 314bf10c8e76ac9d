--#include events/includes/due.lua
--#include events/includes/followers.lua

local function loadSubscription(streamId, subscriptionId)
  local laneId = redis.call('HGET', STREAM_KEY.lanes(streamId), subscriptionId)
  return laneId and loadRecord(STREAM_KEY.subscriptions(streamId), laneId)
end

local function saveSubscription(subscription)
  saveRecord(STREAM_KEY.subscriptions(subscription.stream), subscription.lane, subscription)
end

local function isLive(subscription)
  return subscription and (subscription.expiresAt or NEVER) > now
end

local function addLane(stream, subscription, progressJson)
  saveSubscription(subscription)
  redis.call('HSET', STREAM_KEY.progress(stream.id), subscription.lane, progressJson)
  redis.call('HSET', STREAM_KEY.lanes(stream.id), subscription.id, subscription.lane)
  stream.laneCount = stream.laneCount + 1
  revise(stream, subscription.lane)
end

-- Gives a follower's subscription its lane. The caller saves the follower.
local function startLane(stream, follower, subscription, progressJson)
  follower.lanes[subscription.lane] = { kind = subscription.kind, expiresAt = subscription.expiresAt }
  addLane(stream, subscription, progressJson)
end

-- Its lane stays until the lease holder has sent `terminated`.
local function endSubscription(stream, subscription, reason)
  subscription.ended = reason
  saveSubscription(subscription)
  redis.call('HDEL', STREAM_KEY.lanes(stream.id), subscription.id)
  revise(stream, subscription.lane)
end

-- Ends a follower's subscription. The caller saves the follower.
local function endLane(stream, follower, laneId, reason)
  follower.lanes[laneId] = nil
  endSubscription(stream, loadRecord(STREAM_KEY.subscriptions(stream.id), laneId), reason)
end

-- Queues an action for the lease holder, and forgets those that it has applied. The caller saves the subscription.
local function queueAction(subscription, progress, action)
  local pending = {}
  for _, earlier in ipairs(subscription.actions) do
    local superseded = earlier.type == 'refresh' and action.type == 'refresh'
    if earlier.number > (progress.lastAction or 0) and not superseded then pending[#pending + 1] = earlier end
  end
  subscription.lastAction = (subscription.lastAction or 0) + 1
  action.number = subscription.lastAction
  pending[#pending + 1] = action
  subscription.actions = pending
end
