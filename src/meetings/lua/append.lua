--#include owe.lua
--#include marks.lua

local function hasRoom(meeting, messages, bytes)
  return meeting.messages + messages <= LIMIT.logMessages and meeting.bytes + bytes <= LIMIT.logBytes
end

local function fieldsOf(record)
  return string.sub(cjson.encode(record), 2, -2)
end

-- The one way into the log. `fields` is the inside of a JSON object. The caller saves the meeting.
local function append(meeting, type, fields, tags)
  local seq = meeting.seq + 1
  local id = 'msg_' .. string.sub(redis.sha1hex(args.nonce .. seq), 1, 20)
  local entry = string.format('{"type":"%s","seq":%d,"id":"%s","at":%d,', type, seq, id, now) .. fields .. '}'
  redis.call('RPUSH', KEY.log, entry)
  local marks = {}
  for _, tag in ipairs(tags) do
    marks[#marks + 1] = 0
    marks[#marks + 1] = mark(tag, seq)
  end
  redis.call('ZADD', KEY.marks, unpack(marks))
  meeting.seq = seq
  meeting.bytes = meeting.bytes + #entry + #tags * MARK_BYTES
  if type == 'message' then
    meeting.messages = meeting.messages + 1
    meeting.lastMessageSeq = seq
    meeting.lastMessageAt = now
  end
  redis.call('PUBLISH', MEETING, entry)
  owe(meeting)
  return id
end

local function announce(meeting, kind, text)
  append(meeting, 'message', fieldsOf({ from = 'room', role = 'room', kind = kind, text = text }), { FOR_ALL })
end

local function pause(meeting, by, text)
  meeting.status, meeting.pausedBy = 'paused', by
  announce(meeting, 'paused', text)
  meeting.pausedAt = meeting.seq
end

local function resume(meeting)
  meeting.status, meeting.pausedBy, meeting.pausedAt, meeting.streak = 'open', nil, nil, 0
  announce(meeting, 'resumed', 'The meeting has resumed.')
end
