-- Takes or renews the migration lock, and while holding it replaces the store's stamp if that is the expected one.
-- Input:  KEYS[1] the format's key; ARGV the owner, the lock's life in ms (0 releases it), the expected and new stamps.
-- Output: the store's stamp, or false if another owner has the lock.
local formatKey = KEYS[1]
local lockKey = 'earshot:migration-lock:{' .. formatKey .. '}'
local owner, lifeMs, expectedStamp, newStamp = ARGV[1], ARGV[2], ARGV[3], ARGV[4]

if (redis.call('GET', lockKey) or owner) ~= owner then return false end
if lifeMs == '0' then redis.call('DEL', lockKey) else redis.call('SET', lockKey, owner, 'PX', lifeMs) end

if redis.call('GET', formatKey) == expectedStamp then
  redis.call('SET', formatKey, newStamp)
  redis.call('PUBLISH', formatKey, newStamp)
end
return redis.call('GET', formatKey)
