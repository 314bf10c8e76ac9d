-- Turns the place that an attempt holds into a failure.
-- Input:  KEYS[1] the subject's attempts; ARGV the attempt's id, and the ms for which the failure counts.
-- Output: nothing.
--#include redis/includes/attempts.lua

local id, countsForMs = ARGV[1], tonumber(ARGV[2])
redis.call('ZREM', attempts, id)
countFor(FAILED .. id, countsForMs)
