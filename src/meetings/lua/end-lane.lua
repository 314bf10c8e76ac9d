--#include owe.lua

-- Ends a subscription. Its lane stays until the lease holder has said goodbye. The caller saves seat and meeting.
local function endLane(meeting, seat, laneId, reason)
  local subscription = loadRecord(KEY.subscriptions, laneId)
  subscription.ended = reason
  redis.call('HSET', KEY.subscriptions, laneId, cjson.encode(subscription))
  redis.call('HDEL', KEY.lanes, subscription.id)
  seat.lanes[laneId] = nil
  reviseLane(meeting, laneId)
end

-- Cuts a seat loose from its credential.
local function disown(meeting, seat, reason)
  for laneId in pairs(seat.lanes) do endLane(meeting, seat, laneId, reason) end
  seat.streams, seat.pullUntil = {}, nil
  redis.call('SREM', KEY.seatsOf .. seat.owner, seat.id)
end
