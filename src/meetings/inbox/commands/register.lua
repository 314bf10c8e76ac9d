-- Tells a shard that a credential has an inbox, so that each seat that it takes there from now on feeds it.
-- Input:  owner, inbox
-- Output: nothing
--#include redis/includes/prelude.lua

if redis.call('EXISTS', SHARD_KEY.revoked(input.owner)) == 1 then return refuse('revoked') end
redis.call('HSET', SHARD_KEY.inboxOf(input.owner), 'id', input.inbox)
return reply({})
