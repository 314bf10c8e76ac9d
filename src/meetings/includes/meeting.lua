--#include meetings/includes/activity.lua

-- A meeting's stream has the meeting's id. `meeting.seq` is the seq of its latest entry.
local function loadMeeting(meetingId)
  return loadRecord(MEETING_KEY.record(meetingId), 'state')
end

local function saveMeeting(meeting)
  recordActivity(meeting)
  saveRecord(MEETING_KEY.record(meeting.id), 'state', meeting)
end

local function loadManaged(meetingId, manager)
  local meeting = loadMeeting(meetingId)
  return meeting and meeting.manager == manager and meeting
end

local function agendaOf(meeting)
  return redis.call('HGET', MEETING_KEY.record(meeting.id), 'agenda')
end

local function outcomeOf(meeting)
  return meeting.status == 'closed' and redis.call('HGET', MEETING_KEY.record(meeting.id), 'outcome') or nil
end

-- Whether the meeting can store so much more. `meeting.bytes` counts everything that it stores.
local function hasRoom(meeting, messages, bytes)
  return meeting.messages + messages <= LIMIT.logMessages and meeting.bytes + bytes <= LIMIT.logBytes
end
