-- Reads on for a wait whose first page was not enough. The caller has checked the seat.
-- Input:  meeting, seat, after, last
-- Output: through, the position reached; rows: the entries, without the seat's own messages
--#include meetings/includes/others-page.lua

local meeting = loadMeeting(input.meeting)
if not meeting then return refuse('no_seat') end
local entries, through = readOthersPage(meeting, input.seat, input.after, math.min(input.last, meeting.seq))
return reply({ through = through }, entries)
