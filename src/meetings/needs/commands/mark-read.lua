-- Moves the manager's read position forward, which clears the mentions that it passes.
-- Input:  meeting, manager, after
-- Output: read, unread, needs
--#include meetings/includes/unread.lua

local meeting = loadManaged(input.meeting, input.manager)
if not meeting then return refuse('no_meeting') end
if input.after > meeting.seq then return refuse('beyond_log') end

if input.after > managerRead(meeting) then
  meeting.read = input.after
  if not nextMark(meeting, TAG.toManager, meeting.read) then clearNeed(meeting, 'mention') end
  saveMeeting(meeting)
end
return reply({ read = meeting.read, unread = countUnreadByManager(meeting), needs = meeting.needs })
