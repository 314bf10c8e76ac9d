--#include ../../meetings/lua/owe.lua

local function entryIdAt(meeting, seq)
  local entry = seq > 0 and seq <= meeting.seq and redis.call('LINDEX', KEY.log, seq - meeting.seq - 1)
  return entry and string.match(entry, '"id":"(.-)"') or ''
end

-- A store that went back in time uses the same numbers again for other things, so numbers alone prove nothing.
local function remembers(meeting, claim)
  if (meeting.revisionRead or 0) < claim.revision then return false end
  return meeting.status == 'deleted' or entryIdAt(meeting, claim.head) == claim.headId
end

-- Whether the caller still has the lease. One that has seen writes that the store has lost must start again.
local function stillHolds(meeting, claim)
  if meeting.holder ~= args.holder or meeting.epoch ~= claim.epoch then return false end
  if remembers(meeting, claim) then return true end
  meeting.holder = nil
  saveMeeting(meeting)
  owe(meeting)
  return false
end
