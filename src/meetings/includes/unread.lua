--#include meetings/includes/marks.lua

-- The seq of the last entry that the manager has read.
local function managerRead(meeting)
  return meeting.read or 0
end

local function countUnreadByManager(meeting)
  return countNews(meeting, nil, managerRead(meeting), 'manager')
end
