-- Starts to collect a user's needs in one shard, and to forward them. Repeating it changes nothing.
-- Input:  stream, user, name (the forwarding type's), destination
-- Output: nothing
--#include events/includes/lifecycle.lua

if not loadStream(input.stream) then
  createStream(input.stream, input.user)
  startForwarding(input.stream, { follower = input.user, name = input.name, destination = input.destination })
end
redis.call('SET', SHARD_KEY.needsStreamOf(input.user), input.stream)
return reply({})
