-- Adds a source to a meeting.
-- Input:  meeting, manager, source { id, name, to? }
-- Output: rows: the ids of the seated, alternating with their names
--#include meetings/includes/sources.lua

local meeting, source = loadManaged(input.meeting, input.manager), input.source
if not meeting then return refuse('no_meeting') end
if meeting.status == 'closed' then return refuse('closed') end
if redis.call('HLEN', MEETING_KEY.sources(meeting.id)) >= LIMIT.sourcesPerMeeting then return refuse('too_many_sources') end
if not hasRoom(meeting, 0, bytesOf(source)) then return refuse('log_full') end

source.createdAt = now
saveSource(meeting, source)
meeting.bytes = meeting.bytes + bytesOf(source)
saveMeeting(meeting)
return reply({}, redis.call('HGETALL', MEETING_KEY.roster(meeting.id)))
