--#include redis/includes/prelude.lua

-- A need is a reason for the manager to look at a meeting, such as 'question'. `meeting.needs` counts the open cases of
-- each reason. The caller of each function saves the meeting, which is when a change takes effect (see activity.lua).

-- One more case needs the manager.
local function raiseNeed(meeting, reason)
  meeting.needs, meeting.raised = meeting.needs or {}, meeting.raised or {}
  meeting.needs[reason], meeting.raised[reason] = (meeting.needs[reason] or 0) + 1, true
end

-- Every case of this reason has been dealt with.
local function clearNeed(meeting, reason)
  if not meeting.needs then return end
  meeting.needs[reason] = nil
  if meeting.notifiedAt then meeting.notifiedAt[reason] = nil end
  if not next(meeting.needs) then meeting.needs, meeting.notifiedAt = nil, nil end
end

-- One case has been dealt with. Call it once for each `raiseNeed`.
local function settleNeed(meeting, reason)
  local cases = meeting.needs and meeting.needs[reason] or 0
  if cases > 1 then meeting.needs[reason] = cases - 1 else clearNeed(meeting, reason) end
end
