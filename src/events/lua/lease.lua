--#include fence.lua

-- Takes a meeting's lease, or with an epoch checks it. Returns the lanes that changed after the caller's revision.
if args.leaseMs then redis.call('SET', KEY.holder .. args.holder, '', 'PX', args.leaseMs) end
if redis.call('EXISTS', KEY.holder .. args.holder) == 0 then return reply({ lapsed = true }) end
local meeting = loadEvenIfDeleted()
if not meeting or meeting.lanes == 0 then return reply({}) end

if args.epoch then
  if not stillHolds(meeting, args) then return reply({}) end
elseif meeting.holder ~= args.holder and isHeld(meeting) then
  redis.call('PUBLISH', MEETING, '{"type":"owed"}')
  return reply({})
else
  meeting.holder, meeting.epoch = args.holder, meeting.epoch + 1
end
if meeting.epoch ~= args.epoch or meeting.revisionRead ~= meeting.revision then
  meeting.revisionRead = meeting.revision
  saveMeeting(meeting)
end

local rows = {}
for _, laneId in ipairs(redis.call('ZRANGE', KEY.changes, '(' .. args.revision, '+inf', 'BYSCORE')) do
  rows[#rows + 1] = redis.call('HGET', KEY.subscriptions, laneId)
  rows[#rows + 1] = redis.call('HGET', KEY.progress, laneId)
end
return reply({
  epoch = meeting.epoch, revision = meeting.revision, closed = meeting.status == 'closed',
  head = meeting.seq, headId = entryIdAt(meeting, meeting.seq),
}, rows)
