--#include events/includes/due.lua

-- The one way into a log. `fields` is the inside of a JSON object. Returns the entry's seq, id and size.
local function appendEntry(streamId, entryType, fields)
  local stream = loadStream(streamId)
  local seq = headOf(stream) + 1
  local id = 'msg_' .. string.sub(redis.sha1hex(nonce .. streamId .. seq), 1, 20)
  local entry = string.format('{"type":"%s","seq":%d,"id":"%s","at":%d,', entryType, seq, id, now) .. fields .. '}'
  redis.call('RPUSH', STREAM_KEY.log(streamId), entry)
  redis.call('PUBLISH', STREAM_KEY.state(streamId), entry)
  markDue(stream)
  return seq, id, #entry
end

-- A table as the `fields` of an entry.
local function fieldsOf(record)
  return string.sub(cjson.encode(record), 2, -2)
end
