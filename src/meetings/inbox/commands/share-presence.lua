-- Tells a shard how a credential listens to its inbox, unless it has had later word.
-- Input:  owner, presence { changes, listeningBy, unreachable? }
-- Output: nothing
--#include meetings/includes/inbox-feed.lua

local key = SHARD_KEY.inboxOf(input.owner)
local inboxId, changes = unpack(redis.call('HMGET', key, 'id', 'changes'))
if inboxId and (tonumber(changes) or 0) <= input.presence.changes then
  redis.call('HSET', key, 'changes', input.presence.changes, 'listeningBy', cjson.encode(input.presence.listeningBy))
  local unreachable = input.presence.unreachable or false
  if unreachable ~= isInboxUnreachable(input.owner) then
    redis.call('HSET', key, 'unreachable', tostring(unreachable))
    for _, seatId in ipairs(redis.call('SMEMBERS', SHARD_KEY.seatsOf(input.owner))) do
      noteReachabilityChange(meetingIdOf(seatId))
    end
  end
end
return reply({})
