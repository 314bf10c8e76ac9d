--#include events/includes/reachability.lua

-- Takes note of every change so far, and says whether any of the stream's followers is unreachable. `isCutOff` can
-- count one as such for a reason that the engine does not know.
local function takeReachability(streamId, isCutOff)
  clearTimer(reachabilityTimer(streamId))
  for _, json in ipairs(redis.call('HVALS', STREAM_KEY.followers(streamId))) do
    local follower = cjson.decode(json)
    if follower.unreachable or isCutOff(follower) then return true end
  end
  return false
end
