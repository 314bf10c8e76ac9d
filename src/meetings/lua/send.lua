--#include append.lua
--#include seat.lua

-- ARGV[2] is the message's text and addressees as JSON fields, which Lua never decodes.
local content = ARGV[2]
local meeting, seat
if args.manager then meeting = loadManaged() else meeting, seat = loadOwnSeat() end
if not meeting then return refuse(args.manager and 'no_meeting' or 'no_seat') end

local receipt = args.receipt and loadRecord(KEY.receipts, args.receipt)
if receipt then
  if receipt.fingerprint ~= args.fingerprint then return refuse('key_reused') end
  return reply(receipt)
end
if seat and seat.status ~= 'seated' then return refuse('seat_' .. seat.status) end
if args.onlyIfRepeated then return reply({}) end
if meeting.status == 'closed' then return refuse('closed') end
if seat and meeting.status == 'paused' then return refuse('paused_by_' .. meeting.pausedBy) end
local resumes = not seat and meeting.pausedBy == 'budget'
if not hasRoom(meeting, resumes and 2 or 1, #content) then return refuse('log_full') end

local result = { fingerprint = args.fingerprint }
if seat then
  local tags = { seatTag(FROM, seat.id) }
  if args.forAll then
    tags[2], tags[3] = FOR_ALL, seatTag(FROM_FOR_ALL, seat.id)
  elseif args.addressed then
    for _, seatId in ipairs(args.addressed) do
      if seatId ~= seat.id then tags[#tags + 1] = seatTag(TO, seatId) end
    end
  end
  local sender = '"role":"agent","seat":"' .. seat.id .. '","from":' .. cjson.encode(seat.name) .. ','
  result.id = append(meeting, 'message', sender .. content, tags)
  meeting.streak = meeting.streak + 1
  if meeting.budget and meeting.streak >= meeting.budget and hasRoom(meeting, 1, 0) then
    pause(meeting, 'budget', 'The meeting is paused: the agents have used their budget of ' .. meeting.budget ..
      ' messages in a row. It goes on when the manager speaks or resumes it.')
    result.paused = true
  end
  if markSeen(seat) then saveSeat(seat) end
  result.unread = newsFor(meeting, seat.id, seat.read)
  result.idle = redis.call('ZRANGE', KEY.roster, '-inf', now, 'BYSCORE')
else
  if resumes then resume(meeting) end
  meeting.streak = 0
  result.id = append(meeting, 'message', '"role":"manager","from":"manager",' .. content, { FOR_ALL })
  result.seq = meeting.seq
end

if args.receipt then
  local stored = cjson.encode(result)
  redis.call('HSET', KEY.receipts, args.receipt, stored)
  meeting.bytes = meeting.bytes + #stored
end
saveMeeting(meeting)
return reply(result)
