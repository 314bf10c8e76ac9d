--#include meetings/includes/append.lua

-- Addressees that are not seats.
local THE_MANAGER, EVERYONE = { name = 'manager' }, { name = 'all' }

-- Picks a row of AUDIENCES, as `audienceOf` in messages/wake-rules.ts does.
local function audienceOf(message, toAll, namesAnother)
  if message.quiet then return 'quiet' end
  if toAll then return 'all' end
  if namesAnother then return message.role == 'manager' and 'namedByManager' or 'named' end
  return (message.role == 'manager' or message.role == 'room') and 'all' or 'nobody'
end

-- The one way to add a message to a meeting. Returns its id, and `meeting.seq` is then its seq. The caller has checked
-- that there is room, and saves the meeting. A message has:
--   role      'agent', 'manager', 'room' or 'integration'
--   sender?   the seat { id, name } that speaks, which the message never wakes
--   from?     the speaker's name, by default the sender's or else the role
--   text      or `textJson`, the text as a JSON string, which is stored without being decoded
--   to?       a list of seats { id, name }, THE_MANAGER and EVERYONE
--   quiet?, kind?
--   extra?    more fields of the entry, such as `replyTo`
--   tags?     more tags to find it by
local function postMessage(meeting, message)
  local senderId = message.sender and message.sender.id
  local entry = {
    role = message.role, seat = senderId, from = message.from or (senderId and message.sender.name) or message.role,
    kind = message.kind, quiet = message.quiet or nil,
  }
  for field, value in pairs(message.extra or {}) do entry[field] = value end

  local names, seatIds, others, toAll, toManager = {}, {}, {}, false, false
  for index, addressee in ipairs(message.to or {}) do
    names[index], seatIds[#seatIds + 1] = addressee.name, addressee.id
    if addressee.id then
      if addressee.id ~= senderId then others[#others + 1] = addressee.id end
    elseif addressee.name == EVERYONE.name then
      toAll = true
    elseif addressee.name == THE_MANAGER.name then
      toManager = message.role ~= 'manager'
    end
  end
  if #names > 0 then entry.to, entry.addressed = names, toAll and 'all' or (seatIds[1] and seatIds) end

  local tagging = ROW.audiences(audienceOf(message, toAll, toManager or #others > 0))
  local tags = tagging.plain
  for _, tag in ipairs(message.tags or {}) do tags[#tags + 1] = tag end
  if toManager and not message.quiet then
    tags[#tags + 1] = TAG.toManager
    raiseNeed(meeting, 'mention')
  end
  if message.role == 'manager' or (message.role == 'room' and not toManager) then tags[#tags + 1] = TAG.notForManager end
  for _, tag in ipairs(senderId and tagging.ofSender or {}) do tags[#tags + 1] = seatTag(tag, senderId) end
  for _, other in ipairs(others) do
    for _, tag in ipairs(tagging.ofAddressee) do tags[#tags + 1] = seatTag(tag, other) end
  end

  local text = message.textJson or cjson.encode(message.text)
  local id = appendToMeeting(meeting, 'message', fieldsOf(entry) .. ',"text":' .. text, tags)
  meeting.messages, meeting.lastMessageSeq, meeting.lastMessageAt = meeting.messages + 1, meeting.seq, now
  return id
end

local function announce(meeting, kind, text)
  postMessage(meeting, { role = 'room', kind = kind, text = text })
end

local function pause(meeting, by, text)
  meeting.status, meeting.pausedBy = 'paused', by
  if by == 'budget' then raiseNeed(meeting, 'paused') else clearNeed(meeting, 'paused') end
  announce(meeting, 'paused', text)
  meeting.pausedAt = meeting.seq
end

local function resume(meeting)
  meeting.status, meeting.pausedBy, meeting.pausedAt, meeting.streak = 'open', nil, nil, 0
  clearNeed(meeting, 'paused')
  announce(meeting, 'resumed', 'The meeting has resumed.')
  meeting.labelSeq = meeting.seq
end

-- The manager is about to speak, which gives the agents their whole budget again.
local function renewBudget(meeting)
  if meeting.pausedBy == 'budget' then resume(meeting) end
  meeting.streak = 0
end

-- Counts an agent's message toward the budget, and says whether that paused the meeting.
local function spendBudget(meeting)
  meeting.streak = meeting.streak + 1
  if meeting.status ~= 'open' or not meeting.budget or meeting.streak < meeting.budget then return false end
  if not hasRoom(meeting, 1, 0) then return false end
  pause(meeting, 'budget', 'The meeting is paused: the agents have used their budget of ' .. meeting.budget ..
    ' messages in a row. It goes on when the manager speaks or resumes it.')
  return true
end
