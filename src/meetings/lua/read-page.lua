--#include page.lua

local meeting = loadMeeting()
if not meeting or (args.manager and meeting.manager ~= args.manager) then return refuse('no_meeting') end
if args.after > meeting.seq then return refuse('beyond_log') end
return reply({ head = meeting.seq }, page(args.after, meeting.seq))
