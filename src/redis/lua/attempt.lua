-- A sorted set holds the attempts that are under way and those that failed, each by when it stops counting.
local attempts, step, id, countsForMs, most = KEYS[1], ARGV[1], ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
redis.call('ZREMRANGEBYSCORE', attempts, '-inf', now)

if step == 'begin' then
  local counted = redis.call('ZRANGE', attempts, 0, -1)
  if #counted >= most then
    local failures = 0
    for _, attempt in ipairs(counted) do
      if attempt:find('^failed:') then failures = failures + 1 end
    end
    return failures >= most and 'spent' or 'undecided'
  end
  redis.call('ZADD', attempts, now + countsForMs, id)
else
  redis.call('ZREM', attempts, id)
  redis.call('ZADD', attempts, now + countsForMs, 'failed:' .. id)
end
if redis.call('PTTL', attempts) < countsForMs then redis.call('PEXPIRE', attempts, countsForMs) end
return 'counted'
