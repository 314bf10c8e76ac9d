-- Tells a shard how a credential listens to its inbox, unless it has had later word.
-- Input:  owner, presence { changes, listeningBy }
-- Output: nothing
--#include redis/includes/prelude.lua

local key = SHARD_KEY.inboxOf(input.owner)
local inboxId, changes = unpack(redis.call('HMGET', key, 'id', 'changes'))
if inboxId and (tonumber(changes) or 0) <= input.presence.changes then
  redis.call('HSET', key, 'changes', input.presence.changes, 'listeningBy', cjson.encode(input.presence.listeningBy))
end
return reply({})
