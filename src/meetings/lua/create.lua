--#include prelude.lua

local meeting = args.meeting
meeting.status, meeting.createdAt, meeting.lastMessageAt = 'open', now, now
for _, counter in ipairs({ 'seq', 'lastMessageSeq', 'messages', 'bytes', 'streak', 'lanes', 'revision', 'epoch' }) do
  meeting[counter] = 0
end
redis.call('HSET', MEETING, 'state', cjson.encode(meeting), 'agenda', args.agenda)
redis.call('SET', KEY.link .. meeting.code, meeting.id)
return reply({})
