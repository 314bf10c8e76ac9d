-- Reads one message for a seat, or with 0 the agenda. It writes nothing.
-- Input:  meeting, seat, owner, message (a seq)
-- Output: agenda?; rows: the message
--#include meetings/includes/replies.lua
--#include meetings/includes/seat.lua

local meeting, seat = loadOwnSeat(input)
if not seat then return refuse('no_seat') end
if seat.status ~= 'seated' then return refuse('seat_' .. seat.status) end
if input.message == 0 then return reply({ agenda = agendaOf(meeting) }) end
local message = messageAt(meeting, input.message)
if not message then return refuse('no_message') end
return reply({}, { message })
