-- Reads on for an open `events/stream` request, and keeps its place among the follower's listeners.
-- Input:  stream, follower, owner, cursor?, maxAgeMs?, push (its id), lapseMs, renewAfterMs
-- Output: from, fromAt, head, truncated, closed; rows: the entries after `from`
--#include events/includes/batch.lua
--#include events/includes/followers.lua

local follower = loadCaller(input)
if not follower then return refuse('no_access') end
local lapsesAt = follower.pushes[input.push]
if not lapsesAt and not hasRoomToListen(follower) then return refuse('too_many_subscriptions') end
if not lapsesAt or lapsesAt - input.lapseMs + input.renewAfterMs < now then
  follower.pushes[input.push], follower.seenAt = now + input.lapseMs, now
  saveFollower(input.stream, follower)
end
return replyWithBatch(input)
