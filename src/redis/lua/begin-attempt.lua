-- Reserves a place for an attempt in case it fails, if one is free.
-- Input:  KEYS[1] the subject's attempts; ARGV the attempt's id, the ms for which to reserve its place, and how many places there are.
-- Output: 'reserved'; 'spent' if failures have every place; 'undecided' if none is free, but an attempt under way may free one.
--#include redis/includes/attempts.lua

local id, holdMs, places = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
redis.call('ZREMRANGEBYSCORE', attempts, '-inf', now)
local counted = redis.call('ZRANGE', attempts, 0, -1)
if #counted < places then
  countFor(id, holdMs)
  return 'reserved'
end

local failures = 0
for _, attempt in ipairs(counted) do
  if attempt:find('^' .. FAILED) then failures = failures + 1 end
end
return failures >= places and 'spent' or 'undecided'
