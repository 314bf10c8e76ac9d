-- Ends a revoked credential's inbox, with its listeners, and deletes it. Repeating it changes nothing.
-- Input:  stream
-- Output: nothing
--#include events/includes/lifecycle.lua
--#include meetings/includes/inbox.lua

-- A full Redis refuses a script whose first write takes memory, so this starts by freeing some.
redis.call('UNLINK', INBOX_KEY.record(input.stream), INBOX_KEY.tasks(input.stream))
for _, rule in ipairs(TABLE.unreadRules) do redis.call('UNLINK', candidatesKey(input.stream, rule)) end
if not loadFollower(input.stream, input.stream) then return reply({}) end
removeFollower(input.stream, input.stream, 'revoked')
redis.call('SREM', SHARD_KEY.changedFollowers(), input.stream)
deleteStream(input.stream)
return reply({})
