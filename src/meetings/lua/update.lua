--#include append.lua

local meeting = loadManaged()
if not meeting then return refuse('no_meeting') end

if args.agenda and args.agenda ~= redis.call('HGET', MEETING, 'agenda') then
  redis.call('HSET', MEETING, 'agenda', args.agenda)
  local heard = meeting.status ~= 'closed' and redis.call('ZCARD', KEY.roster) > 0
  if heard and hasRoom(meeting, 1, #args.agenda) then
    announce(meeting, 'agenda', 'The manager changed the agenda:\n\n' .. args.agenda)
  end
end
if args.changes.code then
  redis.call('SET', KEY.link .. args.changes.code, meeting.id)
  redis.call('DEL', KEY.link .. meeting.code)
end
for field, value in pairs(args.changes) do
  if value == cjson.null then meeting[field] = nil else meeting[field] = value end
end
saveMeeting(meeting)
return reply({})
