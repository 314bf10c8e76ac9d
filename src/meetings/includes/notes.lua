--#include meetings/includes/meeting.lua

-- `meeting.notes` is the latest version: { version, page, bytes, by, at, head }. Its text is the first `bytes` of a
-- stored page. An append only lengthens the page, so every version is kept and no text is stored twice.
-- `head` is where the log ended when the version was written.

local function textOfNotes(meeting, notes)
  return notes and string.sub(redis.call('HGET', MEETING_KEY.notes(meeting.id), 'page:' .. notes.page), 1, notes.bytes) or ''
end

-- Says whether the seat changed. The caller saves it.
local function markNotesSeen(meeting, seat)
  if not seat or not meeting.notes or seat.notesSeen == meeting.notes.version then return false end
  seat.notesSeen = meeting.notes.version
  return true
end

-- The change that a view from position `from` names: one made since then, which the seat has not fetched.
local function unseenNotesChange(meeting, seat, from)
  local notes = meeting.notes
  if notes and from <= notes.head and (seat.notesSeen or 0) < notes.version then
    return { version = notes.version, by = notes.by }
  end
end
