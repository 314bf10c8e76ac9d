--#include events/includes/reachability.lua

-- Says whether any of the stream's followers is unreachable, and takes note of every change so far.
local function takeReachability(streamId)
  clearTimer(reachabilityTimer(streamId))
  for _, follower in ipairs(redis.call('HVALS', STREAM_KEY.followers(streamId))) do
    if cjson.decode(follower).unreachable then return true end
  end
  return false
end
