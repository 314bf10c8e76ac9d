-- Makes a meeting, its stream and its link.
-- Input:  meeting, manager, settings { code, title, private, budget?, askMyAgents }, agenda
-- Output: nothing
--#include events/includes/lifecycle.lua
--#include meetings/includes/meeting.lua

local meeting = input.settings
meeting.id, meeting.manager, meeting.status, meeting.createdAt, meeting.lastMessageAt = input.meeting, input.manager, 'open', now, now
for _, counter in ipairs({ 'seq', 'lastMessageSeq', 'messages', 'bytes', 'streak' }) do meeting[counter] = 0 end
redis.call('HSET', MEETING_KEY.record(meeting.id), 'state', cjson.encode(meeting), 'agenda', input.agenda)
redis.call('SET', SHARD_KEY.link(meeting.code), meeting.id)
createStream(meeting.id, meeting.manager)
return reply({})
