-- Renames a sorted set of pending OAuth records, and its members, which are the names of those records' keys.
-- Input:  KEYS[1] the old name; ARGV[1] the new one.
-- Output: nothing.
local members = redis.call('ZRANGE', KEYS[1], 0, -1, 'WITHSCORES')
for index = 1, #members, 2 do
  local newMember = string.gsub(members[index], '^earshot:1:', 'earshot:')
  redis.call('ZADD', ARGV[1], members[index + 1], newMember)
end
redis.call('UNLINK', KEYS[1])
