-- Reads how an inbox is being listened to, if the shards need to be told. With `shared`, first notes that they have been.
-- Input:  stream; shared? { changes, listeningBy, unreachable? }
-- Output: nothing, or owner and presence { changes, listeningBy, unreachable? }
--#include meetings/includes/inbox.lua

-- A listener that only goes on for a little longer is not worth telling every shard.
local TOLERANCE_MS = 60000

local function differs(kinds, shared)
  for kind, endsAt in pairs(kinds) do
    local sharedEndsAt = shared[kind] or 0
    if endsAt - sharedEndsAt > TOLERANCE_MS or (endsAt > sharedEndsAt and sharedEndsAt < now + TOLERANCE_MS) then return true end
  end
  for kind, sharedEndsAt in pairs(shared) do
    if sharedEndsAt > math.max(now, kinds[kind] or 0) then return true end
  end
end

local inbox, follower = loadInbox(input.stream), loadFollower(input.stream, input.stream)
if inbox and input.shared and input.shared.changes == inbox.sharing then
  inbox.shared, inbox.sharedUnreachable, inbox.sharing = input.shared.listeningBy, input.shared.unreachable, nil
  saveInbox(inbox)
end
local kinds = inbox and listeningKinds(follower)
-- `inbox.shared` is the presence that was last copied to all the shards, and `inbox.sharing` is set while a copy is
-- unconfirmed. That copy may have reached only some shards, so another is needed even if nothing differs from `shared`.
if kinds and (inbox.sharing or differs(kinds, inbox.shared) or follower.unreachable ~= inbox.sharedUnreachable) then
  inbox.sharing = follower.changes
  saveInbox(inbox)
  local presence = { changes = follower.changes, listeningBy = kinds, unreachable = follower.unreachable }
  return reply({ owner = follower.owner, presence = presence })
end
redis.call('SREM', SHARD_KEY.changedFollowers(), input.stream)
return reply({})
