-- Reads one message for a seat, or another text of the meeting. It writes nothing.
-- Input:  meeting, seat, owner, message (a seq) or part ('agenda' or 'notes')
-- Output: text, for a part; rows: the message
--#include meetings/includes/notes.lua
--#include meetings/includes/replies.lua
--#include meetings/includes/seat.lua

local meeting, seat = loadOwnSeat(input)
if not seat then return refuse('no_seat') end
if seat.status ~= 'seated' then return refuse('seat_' .. seat.status) end
if input.part then return reply({ text = input.part == 'agenda' and agendaOf(meeting) or textOfNotes(meeting, meeting.notes) }) end
local message = messageAt(meeting, input.message)
if not message then return refuse('no_message') end
return reply({}, { message })
