--#include end-lane.lua
--#include present-seats.lua

local meeting = loadManaged()
if not meeting then return refuse('no_meeting') end

redis.call('UNLINK', KEY.link .. meeting.code, KEY.guestJoins .. meeting.code, KEY.log, KEY.marks, KEY.receipts, KEY.tasks)
for _, seatId in ipairs(presentSeatIds()) do disown(meeting, loadRecord(KEY.seats, seatId), 'deleted') end
redis.call('UNLINK', MEETING, KEY.seats, KEY.names, KEY.roster, KEY.door, KEY.departed)
if meeting.lanes > 0 then
  meeting.status, meeting.title, meeting.code = 'deleted', nil, nil
  saveMeeting(meeting)
end
redis.call('PUBLISH', MEETING, '{"type":"deleted"}')
return reply({})
