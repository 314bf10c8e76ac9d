--#include events/includes/read.lua

-- The last position from `low` to `high` that has no entry later than `time` behind it.
local function lastPositionBy(stream, low, high, time)
  while low < high do
    local middle = math.ceil((low + high) / 2)
    if timeAt(stream, middle) <= time then low = middle else high = middle - 1 end
  end
  return low
end

-- Where a reader with this cursor goes on, and whether events were lost to it on the way. No cursor means from now.
local function resumeFrom(stream, head, cursor)
  if not cursor then return head, false end
  local position = cursor.position
  if position < stream.trimmed then return stream.trimmed, true end
  if position <= head and not (cursor.at and timeAt(stream, position) > cursor.at) then return position, false end
  -- The store was put back to an earlier state. Whatever was appended after the cursor was issued is new to the reader.
  return cursor.at and lastPositionBy(stream, stream.trimmed, math.min(position, head), cursor.at) or head, true
end

-- Moves a position past the entries that are older than `maxAgeMs`.
local function skipOlderThan(stream, position, head, maxAgeMs)
  if not maxAgeMs or position == head or timeAt(stream, position + 1) >= now - maxAgeMs then return position end
  return lastPositionBy(stream, position, head, now - maxAgeMs - 1)
end

-- Both of the above, for the `cursor` and `maxAgeMs` of a request.
local function startOf(stream, head, request)
  local resumed, lost = resumeFrom(stream, head, request.cursor)
  local position = skipOlderThan(stream, resumed, head, request.maxAgeMs)
  return position, lost or position > resumed
end
