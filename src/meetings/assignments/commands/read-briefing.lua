-- Reads what a seat that joins needs in order to work: the notes and the unfinished assignments.
-- Input:  meeting, seat, owner
-- Output: notes, assignments, lean; rows: the messages with the texts of the seat's own assignments, as far as they fit
--#include meetings/includes/assignments.lua
--#include meetings/includes/notes.lua

-- Claiming an assignment again returns the texts that did not fit.
local MOST_TEXT_BYTES = 12000

local meeting, seat = loadOwnSeat(input)
if not seat then return refuse('no_seat') end
if seat.status ~= 'seated' then return refuse('seat_' .. seat.status) end

local assignments, rows, room = unfinishedAssignments(meeting), {}, MOST_TEXT_BYTES
for _, assignment in ipairs(assignments) do
  local holder, names = assignment.owner or assignment.to, {}
  if holder and holder.id == seat.id then
    names = { 'text', 'checkpoint', 'question', 'answer' }
  elseif assignment.asker.id == seat.id and assignment.status == 'input_required' then
    names = { 'question' }
  end
  local messages, bytes = messagesWithTexts(meeting, assignment, names)
  if bytes <= room then
    for _, message in ipairs(messages) do rows[#rows + 1] = message end
    room = room - bytes
  end
end
if markNotesSeen(meeting, seat) then saveSeat(meeting, seat) end
local notes = { text = textOfNotes(meeting, meeting.notes), version = meeting.notes and meeting.notes.version or 0 }
return reply({ notes = notes, assignments = assignments, lean = seat.lean }, rows)
