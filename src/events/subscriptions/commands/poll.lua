-- Answers one `events/poll`.
-- Input:  stream, follower, owner, cursor?, maxAgeMs?
-- Output: from, fromAt, head, truncated, closed; rows: the entries after `from`
--#include events/includes/batch.lua
--#include events/includes/followers.lua

local follower = loadCaller(input)
if not follower then return refuse('no_access') end
markPulling(input.stream, follower, 'poll')
return replyWithBatch(input)
