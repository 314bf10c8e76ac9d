-- Frees the place of an `events/stream` request that has ended.
-- Input:  stream, follower, owner, push
-- Output: nothing
--#include events/includes/followers.lua

local follower = loadCaller(input)
if follower and follower.pushes[input.push] then
  follower.pushes[input.push], follower.seenAt = nil, now
  saveFollower(input.stream, follower)
end
return reply({})
