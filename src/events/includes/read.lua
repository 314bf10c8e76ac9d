--#include events/includes/stream.lua

local PAGE_BYTES = 32768

-- The stored JSON of one entry, or false if the log does not have it.
local function entryAt(stream, seq)
  return seq > stream.trimmed and redis.call('LINDEX', STREAM_KEY.log(stream.id), seq - stream.trimmed - 1)
end

-- When an entry was appended, or 0 if the log does not have it.
local function timeAt(stream, seq)
  local entry = entryAt(stream, seq)
  return entry and tonumber(string.match(entry, '"at":(%d+)')) or 0
end

-- The entries with after < seq <= through, until they fill `mostBytes` (a page by default), and their size.
-- Each read is sized by the entries so far, so large ones are not over-read.
local function readPage(stream, after, through, mostBytes)
  mostBytes = mostBytes or PAGE_BYTES
  local entries, bytes, count = {}, 0, 8
  while after + #entries < through and bytes < mostBytes do
    local from = after + #entries - stream.trimmed
    local chunk = redis.call('LRANGE', STREAM_KEY.log(stream.id), from, math.min(from + count, through - stream.trimmed) - 1)
    if #chunk == 0 then break end
    for _, entry in ipairs(chunk) do
      entries[#entries + 1] = entry
      bytes = bytes + #entry
      if bytes >= mostBytes then break end
    end
    count = math.min(128, math.ceil((mostBytes - bytes) * #entries / bytes))
  end
  return entries, bytes
end
