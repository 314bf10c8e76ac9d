-- Reads some meetings of one shard, for their manager's list.
-- Input:  manager, meetings
-- Output: rows: each meeting that exists, with how many are seated and knocking, and its manager's unread
--#include meetings/includes/unread.lua

local rows = {}
for _, id in ipairs(input.meetings) do
  local meeting = loadManaged(id, input.manager)
  if meeting then
    meeting.seated, meeting.knocking = redis.call('HLEN', MEETING_KEY.roster(id)), redis.call('ZCARD', MEETING_KEY.door(id))
    meeting.unread = countUnreadByManager(meeting)
    rows[#rows + 1] = cjson.encode(meeting)
  end
end
return reply({}, rows)
