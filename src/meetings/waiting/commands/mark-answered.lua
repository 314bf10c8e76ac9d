-- Remembers that the person has answered a question through this seat, so that it is not put again.
-- Input:  meeting, seat, owner, question (its key)
-- Output: nothing
--#include meetings/includes/seat.lua

local meeting, seat = loadOwnSeat(input)
if not seat then return refuse('no_task') end
table.insert(seat.answered, input.question)
if #seat.answered > 2 * LIMIT.knocking then table.remove(seat.answered, 1) end
saveSeat(meeting, seat)
publishHint(meeting.id, { type = 'seat', seat = seat.id })
return reply({})
