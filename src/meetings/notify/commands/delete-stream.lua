-- Deletes one of a removed user's streams of needs or of notifications, if it is there.
-- Input:  stream, user
-- Output: nothing
--#include events/includes/lifecycle.lua

redis.call('DEL', SHARD_KEY.needsStreamOf(input.user))
if loadManagedStream(input.stream, input.user) then deleteStream(input.stream) end
return reply({})
