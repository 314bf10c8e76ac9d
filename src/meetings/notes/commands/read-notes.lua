-- Reads the notes, or for the manager any earlier version of them.
-- Input:  meeting, and either manager or seat and owner; version?
-- Output: text, version, by?, at?
--#include meetings/includes/notes.lua
--#include meetings/includes/seat.lua

local meeting, seat, unknown = loadSpeaker(input)
if not meeting then return refuse(unknown) end
if seat and seat.status ~= 'seated' then return refuse('seat_' .. seat.status) end

local notes = meeting.notes
if input.version then
  notes = loadRecord(MEETING_KEY.notes(meeting.id), input.version)
  if not notes and input.version > 0 then return refuse('no_notes_version') end
end
if not notes then return reply({ text = '', version = 0 }) end
if markNotesSeen(meeting, seat) then saveSeat(meeting, seat) end
return reply({ text = textOfNotes(meeting, notes), version = notes.version, by = notes.by, at = notes.at })
