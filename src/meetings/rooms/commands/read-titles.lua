-- Reads only the titles of some meetings of one shard, for a search of their manager's list.
-- Input:  manager, meetings
-- Output: rows: the title of each in turn, which is empty if the meeting does not exist
--#include meetings/includes/meeting.lua

local rows = {}
for index, id in ipairs(input.meetings) do
  local meeting = loadManaged(id, input.manager)
  rows[index] = meeting and meeting.title or ''
end
return reply({}, rows)
