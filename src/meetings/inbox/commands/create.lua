-- Makes an inbox if there is none. Nobody can follow it until `finish-opening` has run.
-- Input:  stream, owner, user
-- Output: open
--#include events/includes/lifecycle.lua
--#include meetings/includes/inbox.lua

if redis.call('EXISTS', SHARD_KEY.revoked(input.owner)) == 1 then return refuse('no_access') end
local follower = loadFollower(input.stream, input.stream)
if follower then return reply({ open = follower.admitted or false }) end

createStream(input.stream, input.user)
addFollower(input.stream, { id = input.stream, name = 'inbox', owner = input.owner, account = input.user, guest = false, changes = 0 })
saveInbox({ id = input.stream, counts = {}, tasks = {}, shared = {} })
return reply({ open = false })
