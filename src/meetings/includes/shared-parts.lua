--#include meetings/includes/meeting.lua

-- A large part of a stored result, such as a list of names, is the same for many results. It is stored once, under its
-- hash, with a count of its users. The caller of a function that changes one saves the meeting.

local function loadSharedPart(meeting, hash)
  return redis.call('HGET', MEETING_KEY.sharedParts(meeting.id), hash)
end

-- Returns the part's hash.
local function retainSharedPart(meeting, json)
  local key, hash = MEETING_KEY.sharedParts(meeting.id), redis.sha1hex(json)
  if redis.call('HINCRBY', key, 'uses:' .. hash, 1) == 1 then
    redis.call('HSET', key, hash, json)
    meeting.bytes = meeting.bytes + #json
  end
  return hash
end

local function releaseSharedPart(meeting, hash)
  local key = MEETING_KEY.sharedParts(meeting.id)
  if redis.call('HINCRBY', key, 'uses:' .. hash, -1) > 0 then return end
  meeting.bytes = meeting.bytes - redis.call('HSTRLEN', key, hash)
  redis.call('HDEL', key, hash, 'uses:' .. hash)
end
