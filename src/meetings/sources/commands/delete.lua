-- Deletes a source. Its messages stay.
-- Input:  meeting, manager, source
-- Output: nothing
--#include meetings/includes/sources.lua

local meeting, source = loadSource(input)
if not meeting or meeting.manager ~= input.manager then return refuse('no_meeting') end
if not source then return refuse('no_source') end

redis.call('HDEL', MEETING_KEY.sources(meeting.id), source.id)
meeting.bytes = meeting.bytes - bytesOf(source)
saveMeeting(meeting)
return reply({})
