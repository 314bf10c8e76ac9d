-- The calling convention. KEYS[1] is a meeting's key, or a shard's; ARGV[1] is the arguments as JSON.
-- Every check comes before the first write, so a refusal leaves nothing half-stored.
local MEETING = KEYS[1]
local SHARD = string.match(MEETING, '^.-}')
local args = cjson.decode(ARGV[1])
local now = args.now
local needsWorker = 0

local function reply(result, rows)
  return { cjson.encode(result), needsWorker, rows or {} }
end

local function refuse(reason)
  return reply({ refused = reason })
end

-- A deleted meeting's state stays until its last `terminated` has been sent.
local function loadEvenIfDeleted()
  local state = redis.call('HGET', MEETING, 'state')
  return state and cjson.decode(state)
end

local function loadMeeting()
  local meeting = loadEvenIfDeleted()
  return meeting and meeting.status ~= 'deleted' and meeting
end

local function loadManaged()
  local meeting = loadMeeting()
  return meeting and meeting.manager == args.manager and meeting
end

local function saveMeeting(meeting)
  redis.call('HSET', MEETING, 'state', cjson.encode(meeting))
end

local function loadRecord(key, id)
  local record = redis.call('HGET', key, id)
  return record and cjson.decode(record)
end

local function loadOwnSeat()
  local meeting = loadMeeting()
  local seat = meeting and loadRecord(KEY.seats, args.seat)
  if seat and seat.owner == args.owner then return meeting, seat end
end
