-- Lists who can be addressed, for a speaker.
-- Input:  meeting, and either manager or seat and owner
-- Output: rows: seat ids alternating with names
--#include meetings/includes/seat.lua

local meeting, seat, unknown = loadSpeaker(input)
if not meeting then return refuse(unknown) end
if seat and seat.status ~= 'seated' then return refuse('seat_' .. seat.status) end
return reply({}, redis.call('HGETALL', MEETING_KEY.roster(meeting.id)))
