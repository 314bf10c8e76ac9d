--#include meetings/includes/meeting.lua

-- A need is a reason for the manager to look at a meeting, such as 'question'. `meeting.needs` counts the open cases of
-- each reason. Closing a meeting ends all but its mentions. The caller of each function saves the meeting.

-- One more case needs the manager.
local function raiseNeed(meeting, reason)
  meeting.needs = meeting.needs or {}
  meeting.needs[reason] = (meeting.needs[reason] or 0) + 1
end

-- Every case of this reason has been dealt with.
local function clearNeed(meeting, reason)
  if not meeting.needs then return end
  meeting.needs[reason] = nil
  if not next(meeting.needs) then meeting.needs = nil end
end

-- One case has been dealt with. Call it once for each `raiseNeed`.
local function settleNeed(meeting, reason)
  local cases = meeting.needs and meeting.needs[reason] or 0
  if cases > 1 then meeting.needs[reason] = cases - 1 else clearNeed(meeting, reason) end
end
