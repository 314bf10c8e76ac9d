-- Adds a meeting to its manager's list. That list is KEYS[1], and is in another cluster slot than the meeting.
-- Input:  meeting
-- Output: nothing
--#include redis/includes/prelude.lua

if redis.call('ZCARD', KEYS[1]) >= LIMIT.meetingsPerUser then return refuse('too_many_meetings') end
redis.call('ZADD', KEYS[1], now, input.meeting)
return reply({})
