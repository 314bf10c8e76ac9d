-- A sorted set holds a subject's attempts that are under way and those that failed, each by when it stops counting.
local attempts = KEYS[1]
local FAILED = 'failed:'
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

-- The set lasts as long as its last member counts.
local function countFor(member, ms)
  redis.call('ZADD', attempts, now + ms, member)
  if redis.call('PTTL', attempts) < ms then redis.call('PEXPIRE', attempts, ms) end
end
