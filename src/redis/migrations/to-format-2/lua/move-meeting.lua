-- Moves one meeting from format 1 to format 2, whole. The meeting may be a deleted one that still has lanes.
-- Input:  KEYS[1] the meeting's key in format 1.
-- Output: 1, or 0 if it has been moved already.
local oldMeeting = KEYS[1]
local shardTag, id = string.match(oldMeeting, '^earshot:1:({s%d+}):meeting:(.+)$')
local oldShard, newShard = 'earshot:1:' .. shardTag, 'earshot:' .. shardTag
local newMeeting = newShard .. ':meeting:' .. id

local PARTS = {
  'log', 'marks', 'seats', 'names', 'roster', 'door', 'departed', 'receipts', 'tasks',
  'subscriptions', 'progress', 'lanes', 'changes',
}

if redis.call('EXISTS', oldMeeting) == 0 then return 0 end

for _, part in ipairs(PARTS) do
  local oldKey = oldMeeting .. ':' .. part
  if redis.call('EXISTS', oldKey) == 1 then redis.call('RENAME', oldKey, newMeeting .. ':' .. part) end
end
redis.call('RENAME', oldMeeting, newMeeting)

-- Its place in the due set moves with it, since an old process's sweep would drop a meeting that it cannot find.
local dueAt = redis.call('ZSCORE', oldShard .. ':due', id)
if dueAt then
  redis.call('ZADD', newShard .. ':due', dueAt, id)
  redis.call('ZREM', oldShard .. ':due', id)
end
return 1
