--#include ../../meetings/lua/prelude.lua

local function loadSubscription(id)
  local laneId = redis.call('HGET', KEY.lanes, id)
  return laneId and loadRecord(KEY.subscriptions, laneId)
end

local function isLive(subscription)
  return subscription and (subscription.expiresAt or math.huge) > now
end

local function saveSubscription(subscription)
  redis.call('HSET', KEY.subscriptions, subscription.lane, cjson.encode(subscription))
end

-- Queues an order for the lease holder, and forgets those that it has carried out.
local function giveOrder(subscription, progress, order)
  local pending = {}
  for _, earlier in ipairs(subscription.orders) do
    local superseded = earlier.action == 'refresh' and order.action == 'refresh'
    if earlier.number > (progress.lastOrder or 0) and not superseded then pending[#pending + 1] = earlier end
  end
  subscription.lastOrder = (subscription.lastOrder or 0) + 1
  order.number = subscription.lastOrder
  pending[#pending + 1] = order
  subscription.orders = pending
end
