--#include events/includes/append.lua
--#include meetings/includes/marks.lua

-- Appends an entry to the meeting's stream, and indexes it under `tags`. The caller saves the meeting.
-- A message goes through `postMessage` in post.lua.
local function appendToMeeting(meeting, entryType, fields, tags)
  local seq, id, size = appendEntry(meeting.id, entryType, fields)
  local marks = {}
  for _, tag in ipairs(tags) do
    marks[#marks + 1] = 0
    marks[#marks + 1] = markOf(tag, seq)
  end
  if #marks > 0 then redis.call('ZADD', MEETING_KEY.marks(meeting.id), unpack(marks)) end
  meeting.seq = seq
  meeting.bytes = meeting.bytes + size + #tags * MARK_BYTES
  return id
end
