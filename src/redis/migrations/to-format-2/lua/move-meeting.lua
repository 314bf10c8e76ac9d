-- Moves one meeting from format 1 to format 2, whole. The meeting may be a deleted one that still has lanes.
-- Format 1 kept a meeting's log and delivery state in the meeting. Format 2 has a stream for them, with the same id.
-- Input:  KEYS[1] the meeting's key in format 1.
-- Output: 1, or 0 if it has been moved already.
local oldMeeting = KEYS[1]
local shardTag, id = string.match(oldMeeting, '^earshot:1:({s%d+}):meeting:(.+)$')
local oldShard, newShard = 'earshot:1:' .. shardTag, 'earshot:' .. shardTag
local newMeeting, newStream = newShard .. ':meeting:' .. id, newShard .. ':stream:' .. id

if redis.call('EXISTS', oldMeeting) == 0 then return 0 end
local meeting = cjson.decode(redis.call('HGET', oldMeeting, 'state'))

local function renameParts(newOwner, parts)
  for _, part in ipairs(parts) do
    local oldKey = oldMeeting .. ':' .. part
    if redis.call('EXISTS', oldKey) == 1 then redis.call('RENAME', oldKey, newOwner .. ':' .. part) end
  end
end

-- Calls `change` with each JSON record of a hash, and stores the record again.
local function rewriteRecords(key, change)
  local fields = redis.call('HGETALL', key)
  for index = 1, #fields, 2 do
    local record = cjson.decode(fields[index + 1])
    change(record)
    redis.call('HSET', key, fields[index], cjson.encode(record))
  end
end

--#include redis/migrations/to-format-2/lua/convert-seats.lua
--#include redis/migrations/to-format-2/lua/convert-lanes.lua
--#include redis/migrations/to-format-2/lua/convert-marks.lua
--#include redis/migrations/to-format-2/lua/convert-receipts.lua
--#include redis/migrations/to-format-2/lua/convert-needs.lua

renameParts(newMeeting, { 'marks', 'seats', 'names', 'door', 'departed', 'receipts', 'tasks' })
renameParts(newStream, { 'log', 'subscriptions', 'progress', 'lanes', 'changes' })
convertLanes(convertSeats())
convertMarks()
convertReceipts()

-- Leases are not carried over, so the stream has no holder.
redis.call('SET', newStream, cjson.encode({
  id = id, manager = meeting.manager, trimmed = 0, laneCount = meeting.lanes, revision = meeting.revision,
  epoch = meeting.epoch, closed = meeting.status == 'closed' or nil, deleted = meeting.status == 'deleted' or nil,
}))
if meeting.status == 'deleted' then
  redis.call('DEL', oldMeeting)
else
  meeting.lanes, meeting.revision, meeting.revisionRead, meeting.epoch, meeting.holder = nil, nil, nil, nil, nil
  convertNeeds()
  redis.call('RENAME', oldMeeting, newMeeting)
  redis.call('HSET', newMeeting, 'state', cjson.encode(meeting))
end

-- Every stream with lanes is looked at once. Format 1 stopped probing after a day, and left those with nothing due.
redis.call('ZREM', oldShard .. ':due', id)
if redis.call('EXISTS', newStream .. ':subscriptions') == 1 then redis.call('ZADD', newShard .. ':due', 0, id) end
return 1
