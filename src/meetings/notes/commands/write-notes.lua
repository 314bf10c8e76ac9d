-- Replaces the notes or adds to them. It appends nothing to the log, so it wakes nobody.
-- Input:  meeting, and either manager or seat and owner; append, or text and version
-- Output: text, version, by?, at?; and obstacle ('stale' or 'too_large') if nothing was changed because of it
--#include meetings/includes/notes.lua
--#include meetings/includes/seat.lua

-- What a version's record takes, counted against the meeting's limit.
local VERSION_BYTES = 250

local meeting, seat, unknown = loadSpeaker(input)
if not meeting then return refuse(unknown) end
if seat and seat.status ~= 'seated' then return refuse('seat_' .. seat.status) end

local latest = meeting.notes or { version = 0 }
local current = textOfNotes(meeting, meeting.notes)
local author = seat and seat.name or 'manager'

local function replyWith(notes, text, obstacle)
  return reply({ text = text, version = notes.version, by = notes.by, at = notes.at, obstacle = obstacle })
end

local text = input.text
if input.append then
  local onOwnLine = current == '' or string.sub(current, -1) == '\n'
  text = current .. (onOwnLine and '' or '\n') .. input.append
end
-- A client that lost the answer sends the same again.
local appendHash = input.append and redis.sha1hex(author .. '\n' .. input.append)
if text == current or (appendHash and appendHash == latest.appendHash) then return replyWith(latest, current) end

if seat and meeting.status == 'closed' then return refuse('closed') end
if input.text and (input.version or 0) ~= latest.version then return replyWith(latest, current, 'stale') end
if #text > LIMIT.notesBytes then return replyWith(latest, current, 'too_large') end
local extends = latest.page and string.sub(text, 1, #current) == current
local bytes = VERSION_BYTES + #text - (extends and #current or 0)
if not hasRoom(meeting, 0, bytes) then return refuse('log_full') end

local version = latest.version + 1
local notes = { version = version, page = extends and latest.page or version, bytes = #text, by = author, at = now }
redis.call('HSET', MEETING_KEY.notes(meeting.id), 'page:' .. notes.page, text, version, cjson.encode(notes))
notes.head, notes.appendHash = meeting.seq, appendHash
meeting.notes, meeting.bytes = notes, meeting.bytes + bytes
saveMeeting(meeting)
if markNotesSeen(meeting, seat) then saveSeat(meeting, seat) end
return replyWith(notes, text)
