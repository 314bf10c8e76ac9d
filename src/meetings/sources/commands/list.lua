-- Lists a meeting's sources for its manager.
-- Input:  meeting, manager
-- Output: rows: the sources
--#include meetings/includes/meeting.lua

if not loadManaged(input.meeting, input.manager) then return refuse('no_meeting') end
return reply({}, redis.call('HVALS', MEETING_KEY.sources(input.meeting)))
