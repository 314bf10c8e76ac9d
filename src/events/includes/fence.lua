--#include events/includes/due.lua
--#include events/includes/read.lua

local function entryIdAt(stream, seq)
  local entry = entryAt(stream, seq)
  return entry and string.match(entry, '"id":"(.-)"') or ''
end

-- Whether the store still has everything that the holder has seen. After a failover or a restore it gives the same
-- seq and revision out again, so the entry's id is compared too.
local function hasAllThatWasSeen(stream, seen)
  if (stream.revisionRead or 0) < seen.revision then return false end
  return stream.deleted or seen.head <= stream.trimmed or entryIdAt(stream, seen.head) == seen.headId
end

-- Whether the caller still has the lease. One that has seen writes which the store has lost must start again.
local function stillHoldsLease(stream, holder, seen)
  if stream.holder ~= holder or stream.epoch ~= seen.epoch then return false end
  if hasAllThatWasSeen(stream, seen) then return true end
  stream.holder = nil
  saveStream(stream)
  markDue(stream)
  return false
end
