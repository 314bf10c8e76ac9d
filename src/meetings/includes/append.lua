--#include events/includes/append.lua
--#include meetings/includes/marks.lua

-- Appends an entry to the meeting's stream, and indexes it under `tags`. The caller saves the meeting.
local function appendToMeeting(meeting, entryType, fields, tags)
  local seq, id, size = appendEntry(meeting.id, entryType, fields)
  local marks = {}
  for _, tag in ipairs(tags) do
    marks[#marks + 1] = 0
    marks[#marks + 1] = markOf(tag, seq)
  end
  redis.call('ZADD', MEETING_KEY.marks(meeting.id), unpack(marks))
  meeting.seq = seq
  meeting.bytes = meeting.bytes + size + #tags * MARK_BYTES
  if entryType == 'message' then
    meeting.messages = meeting.messages + 1
    meeting.lastMessageSeq = seq
    meeting.lastMessageAt = now
  end
  return id
end

local function announce(meeting, kind, text)
  appendToMeeting(meeting, 'message', fieldsOf({ from = 'room', role = 'room', kind = kind, text = text }), { TAG.forAll })
end

local function pause(meeting, by, text)
  meeting.status, meeting.pausedBy = 'paused', by
  announce(meeting, 'paused', text)
  meeting.pausedAt = meeting.seq
end

local function resume(meeting)
  meeting.status, meeting.pausedBy, meeting.pausedAt, meeting.streak = 'open', nil, nil, 0
  announce(meeting, 'resumed', 'The meeting has resumed.')
end
