-- Reads the top of a manager's list in one shard: the meetings that need them, and then those most lately active.
-- Input:  manager, lowestScore, count (-1 for all)
-- Output: needing, how many meetings have a need; rows: meeting ids alternating with their scores
--#include redis/includes/prelude.lua

local key = SHARD_KEY.activityOf(input.manager)
local top = redis.call('ZRANGE', key, '+inf', input.lowestScore, 'BYSCORE', 'REV', 'LIMIT', 0, input.count, 'WITHSCORES')
return reply({ needing = redis.call('ZCOUNT', key, TABLE.needsFirst, '+inf') }, top)
