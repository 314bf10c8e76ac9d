--#include prelude.lua

-- KEYS[1] is the index of a user's meetings.
if redis.call('ZCARD', KEYS[1]) >= LIMIT.meetingsPerUser then return refuse('too_many_meetings') end
redis.call('ZADD', KEYS[1], now, args.id)
return reply({})
