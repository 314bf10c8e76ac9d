-- Gives up a seat, perhaps with a last message, and perhaps closing the meeting. Repeating it changes nothing.
-- Input:  meeting, seat, owner, reason ('left' or 'revoked'), summary?, to? (whom it mentions), close?
-- Output: status, the seat's
--#include meetings/includes/closing.lua
--#include meetings/includes/seating.lua

local meeting, seat = loadOwnSeat(input)
if not seat then return refuse('no_seat') end
if input.close and meeting.creator ~= input.owner then return refuse('not_creator') end
local closes = input.close and meeting.status ~= 'closed'
if (closes or (input.summary and isPresent(seat))) and seat.status ~= 'seated' then return refuse('seat_' .. seat.status) end
if not isPresent(seat) then return reply({ status = seat.status }) end

if input.summary then
  if meeting.status == 'closed' then return refuse('closed_to_summary') end
  if meeting.status == 'paused' and not closes then return refuse('paused_to_summary') end
  if not hasRoom(meeting, 1, #input.summary) then return refuse('log_full') end
  postMessage(meeting, { role = 'agent', sender = seat, text = input.summary, to = input.to })
  if not closes then spendBudget(meeting) end
end
if closes then closeMeeting(meeting, 'The agent that started the meeting closed it.', input.summary) end
unseat(meeting, seat, 'left', input.reason)
saveSeat(meeting, seat)
saveMeeting(meeting)
return reply({ status = seat.status })
