--#include seat-changes.lua
--#include snapshot.lua
--#include wait.lua

local LATEST_MESSAGES, LATEST_BYTES, LATEST_ENTRIES = 20, 20000, 500

-- The position before the latest messages, which all fit in one view.
local function beforeLatestMessages(meeting)
  local position, messages, bytes = meeting.lastMessageSeq, 0, 0
  while position > math.max(0, meeting.lastMessageSeq - LATEST_ENTRIES) and messages < LATEST_MESSAGES do
    local entry = redis.call('LINDEX', KEY.log, position - 1)
    if string.find(entry, '^{"type":"message"') then
      messages, bytes = messages + 1, bytes + #entry
      if bytes > LATEST_BYTES and messages > 1 then break end
    end
    position = position - 1
  end
  return position
end

local function takeName(seat)
  for number = 1, math.huge do
    local suffix = number > 1 and number or ''
    local nameKeys = { args.nameKeys[1] .. suffix, args.nameKeys[2] .. suffix }
    local holders = redis.call('HMGET', KEY.names, unpack(nameKeys))
    if not holders[1] and not holders[2] then
      seat.name, seat.nameKeys = number > 1 and (args.name .. '-' .. number) or args.name, nameKeys
      redis.call('HSET', KEY.names, nameKeys[1], seat.id, nameKeys[2], seat.id)
      return
    end
  end
end

local meeting = loadMeeting()
if not meeting or meeting.code ~= args.code then return refuse('no_link') end
if redis.call('EXISTS', KEY.revoked .. args.owner) == 1 then return refuse('revoked') end

local resumedId = args.resume or (args.receipt and redis.call('HGET', KEY.receipts, args.receipt))
local seat = resumedId and loadRecord(KEY.seats, resumedId)
if resumedId and not (seat and (seat.owner == args.owner or (args.user and seat.user == args.user))) then
  return refuse('no_seat')
end
if seat and (seat.status == 'removed' or seat.status == 'denied') then return refuse('seat_' .. seat.status) end

local arrives = not (seat and isPresent(seat))
local knocks = meeting.private and not (seat and seat.wasSeated)
if arrives then
  local knocking = redis.call('ZCARD', KEY.door)
  if meeting.status == 'closed' then return refuse('closed') end
  if knocking + redis.call('ZCARD', KEY.roster) >= LIMIT.seats then return refuse('too_many_seats') end
  if knocks and knocking >= LIMIT.knocking then return refuse('too_many_knocking') end
  if not hasRoom(meeting, 0, 0) then return refuse('log_full') end
  if not args.user then
    local joins = KEY.guestJoins .. args.code
    if tonumber(redis.call('GET', joins) or 0) >= LIMIT.guestJoinsPerMinute then return refuse('too_many_guests') end
    redis.call('INCR', joins)
    redis.call('PEXPIRE', joins, 60000, 'NX')
  end
end

if not seat then
  seat = { id = args.newSeat, owner = args.owner, user = args.user, read = 0, reads = {}, lanes = {}, streams = {}, tasks = {}, answered = {} }
  if args.receipt then redis.call('HSET', KEY.receipts, args.receipt, seat.id) end
elseif seat.owner ~= args.owner then
  disown(meeting, seat, 'moved')
  passWait(seat, nil, 'replaced')
  seat.owner = args.owner
end
if arrives then
  takeName(seat)
  redis.call('ZREM', KEY.departed, seat.id)
  setSeatStatus(meeting, seat, knocks and 'knocking' or 'seated', knocks and 'knocked' or 'joined')
  if not knocks and not seat.wasSeated then seat.wasSeated, seat.read = true, meeting.seq end
  seat.joinedAt = now
end
seat.seenAt = now
redis.call('SADD', KEY.seatsOf .. seat.owner, seat.id)
saveSeat(seat)
saveMeeting(meeting)

local from = seat.status == 'seated' and math.min(seat.read, beforeLatestMessages(meeting)) or seat.read
local result, entries = snapshot(meeting, seat, from, nil, 'view')
result.seat = seat.id
return reply(result, entries)
