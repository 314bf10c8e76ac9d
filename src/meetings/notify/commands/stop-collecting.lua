-- Stops collecting a user's needs in one shard. Its stream stays, for `collect-needs.lua` to take up again.
-- Input:  stream, user
-- Output: nothing
--#include redis/includes/prelude.lua

redis.call('DEL', SHARD_KEY.needsStreamOf(input.user))
return reply({})
