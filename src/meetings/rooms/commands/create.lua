-- Makes a meeting, its stream and its link.
-- Input:  meeting, manager, settings { code, title, private, budget?, askMyAgents, creator? }, agenda,
--         receipt? { key, fingerprint }
-- Output: { id, code }, which for a repeated request are those of the meeting that the first one made
--#include events/includes/lifecycle.lua
--#include meetings/includes/meeting.lua

local receipt = input.receipt
local earlierId = receipt and redis.call('GET', SHARD_KEY.startedWith(receipt.key))
local earlier = earlierId and loadManaged(earlierId, input.manager)
if earlier then
  if earlier.receipt.fingerprint ~= receipt.fingerprint then return refuse('meeting_key_reused') end
  return reply({ id = earlier.id, code = earlier.code })
end

local meeting = input.settings
meeting.receipt = receipt
meeting.id, meeting.manager, meeting.status, meeting.createdAt, meeting.lastMessageAt = input.meeting, input.manager, 'open', now, now
for _, counter in ipairs({ 'seq', 'lastMessageSeq', 'messages', 'bytes', 'streak' }) do meeting[counter] = 0 end
redis.call('HSET', MEETING_KEY.record(meeting.id), 'agenda', input.agenda)
saveMeeting(meeting)
redis.call('SET', SHARD_KEY.link(meeting.code), meeting.id)
if receipt then redis.call('SET', SHARD_KEY.startedWith(receipt.key), meeting.id) end
createStream(meeting.id, meeting.manager)
return reply({ id = meeting.id, code = meeting.code })
