--#include events/includes/lifecycle.lua
--#include meetings/includes/assignment-changes.lua

-- Closes a meeting with the room's `text`. The caller has checked that it is not closed, and saves it.
local function closeMeeting(meeting, text, outcome)
  meeting.status, meeting.pausedBy = 'closed', nil
  if outcome then redis.call('HSET', MEETING_KEY.record(meeting.id), 'outcome', outcome) end
  cancelUnfinishedAssignments(meeting)
  announce(meeting, 'closed', text)
  closeStream(meeting.id)
end
