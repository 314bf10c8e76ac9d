--#include meetings/includes/meeting.lua

-- What a source's record takes beside the names that it addresses, counted against the meeting's limit.
local SOURCE_BYTES = 400
local RATE_WINDOW_MS = 60000

-- The meeting and source that a request names, if both exist.
local function loadSource(request)
  local meeting = loadMeeting(request.meeting)
  return meeting, meeting and loadRecord(MEETING_KEY.sources(meeting.id), request.source)
end

local function saveSource(meeting, source)
  saveRecord(MEETING_KEY.sources(meeting.id), source.id, source)
end

local function bytesOf(source)
  return SOURCE_BYTES + #table.concat(source.to or {})
end

-- How many messages the source has sent in its current minute, which starts with the first of them.
local function sentThisMinute(source)
  return source.minuteStartedAt and now < source.minuteStartedAt + RATE_WINDOW_MS and source.sentInMinute or 0
end
