-- Says whether a source may send now, before its request's body is read.
-- Input:  meeting, source
-- Output: the source; rows, if it addresses anyone: the ids of the seated, alternating with their names
--#include meetings/includes/sources.lua

local meeting, source = loadSource(input)
if not source then return refuse('no_source') end
if sentThisMinute(source) >= LIMIT.sourceMessagesPerMinute then return refuse('source_too_fast') end
return reply(source, source.to and redis.call('HGETALL', MEETING_KEY.roster(meeting.id)))
