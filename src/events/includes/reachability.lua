--#include events/includes/timers.lua

-- A follower is unreachable while one of its subscriptions is suspended. Each change sets a timer, which calls the
-- stream kind's `onReachabilityChanged` until that has taken note. So no crash can lose a change.

local function reachabilityTimer(streamId)
  return 'reachability.' .. streamId
end

local function noteReachabilityChange(streamId)
  setTimer(reachabilityTimer(streamId), now)
end

-- The caller saves the follower, or removes it.
local function setUnreachable(streamId, follower, unreachable)
  if follower.unreachable == (unreachable or nil) then return end
  follower.unreachable = unreachable or nil
  noteReachabilityChange(streamId)
end
