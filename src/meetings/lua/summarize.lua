--#include prelude.lua

local rows = {}
for _, id in ipairs(args.ids) do
  MEETING = KEY.meeting .. id
  local meeting = loadManaged()
  if meeting then
    meeting.seated, meeting.knocking = redis.call('ZCARD', KEY.roster), redis.call('ZCARD', KEY.door)
    rows[#rows + 1] = cjson.encode(meeting)
  end
end
return reply({}, rows)
