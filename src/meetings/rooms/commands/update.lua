-- Changes a meeting's settings, agenda or link.
-- Input:  meeting, manager, agenda?, changes (a null removes a setting)
-- Output: nothing
--#include meetings/includes/post.lua

local meeting = loadManaged(input.meeting, input.manager)
if not meeting then return refuse('no_meeting') end

if input.agenda and input.agenda ~= agendaOf(meeting) then
  if meeting.status == 'closed' then return refuse('agenda_closed') end
  redis.call('HSET', MEETING_KEY.record(meeting.id), 'agenda', input.agenda)
  local hasAudience = redis.call('HLEN', MEETING_KEY.roster(meeting.id)) > 0
  if hasAudience and hasRoom(meeting, 1, #input.agenda) then
    announce(meeting, 'agenda', 'The manager changed the agenda:\n\n' .. input.agenda)
  end
end
if input.changes.code then
  redis.call('SET', SHARD_KEY.link(input.changes.code), meeting.id)
  redis.call('DEL', SHARD_KEY.link(meeting.code))
end
if input.changes.title and input.changes.title ~= meeting.title then meeting.labelSeq = meeting.seq + 1 end
for field, value in pairs(input.changes) do
  if value == cjson.null then meeting[field] = nil else meeting[field] = value end
end
saveMeeting(meeting)
return reply({})
