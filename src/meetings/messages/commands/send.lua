-- Stores a message, from a seat or from the manager. A repeated idempotency key gets its first result.
-- With `after`, a seat's message is held, and not stored, if the seat has missed one that it should read first.
-- Input:  meeting, and either manager or seat and owner; to?, quiet?, replyTo?, after?, wait?, leanByDefault?;
--         unknownNames? and their unknownKeys; receipt? and fingerprint?; onlyIfRepeated?
--         raw: the message's text, as JSON
-- Output: id, seq; for a seat also unread, paused, notListening, unknownNames, lean and wokenBy.
--         For a held message, only held and wokenBy
--#include meetings/includes/listening.lua
--#include meetings/includes/post.lua
--#include meetings/includes/read-position.lua
--#include meetings/includes/receipts.lua
--#include meetings/includes/replies.lua

local message = { textJson = ARGV[FIRST_RAW], to = input.to or {}, quiet = input.quiet, tags = {} }
local meeting, seat, unknown = loadSpeaker(input)
if not meeting then return refuse(unknown) end
local settled = seat and settleLean(seat, input.leanByDefault)

-- Makes the message a reply, which addresses the author of the other if that is the manager or still seated.
local function replyTo(original)
  message.extra = { replyTo = input.replyTo }
  if seat then message.tags = tagsOfReply(seat.id, input.replyTo, input.quiet) end
  -- Quotes are escaped in a text, so these match only fields.
  local authorId = string.match(original, '"seat":"([%w_]+)"')
  local name = authorId and redis.call('HGET', MEETING_KEY.roster(meeting.id), authorId)
  local author = name and { id = authorId, name = name }
  if string.find(original, '"role":"manager"', 1, true) then author = THE_MANAGER end
  if not author or author.name == (seat or THE_MANAGER).name then return end
  for _, addressee in ipairs(message.to) do
    if addressee.name == author.name then return end
  end
  table.insert(message.to, 1, author)
end

-- Two answers to one question are not addressed to each other, yet the second should wait for the first.
local function hasMissedSomething()
  if countNews(meeting, seat.id, input.after, 'relevant') > 0 then return true end
  return input.replyTo ~= nil and isAnsweredByAnother(meeting, seat.id, input.replyTo, input.after)
end

local function hold()
  advanceRead(meeting, seat, input.after)
  saveSeat(meeting, seat)
  return reply({ held = true, wokenBy = not input.wait and wokenBy(meeting, seat) or nil })
end

-- A lean seat that addresses others is told only of them.
local function namesNotListening()
  local names, addressed, toAll = {}, {}, not seat.lean or #message.to == 0
  for _, addressee in ipairs(message.to) do addressed[addressee.name] = true end
  for _, seatId in ipairs(seatsNotListening(meeting)) do
    local name = seatId ~= seat.id and redis.call('HGET', MEETING_KEY.roster(meeting.id), seatId)
    if name and (toAll or addressed[name] or addressed[EVERYONE.name]) then names[#names + 1] = name end
  end
  return names
end

local function sendAsAgent()
  message.role, message.sender = 'agent', seat
  local result = { id = postMessage(meeting, message) }
  result.seq = meeting.seq
  result.paused = spendBudget(meeting) or nil
  local advanced = input.after and advanceRead(meeting, seat, input.after)
  if markSeen(seat) or advanced or settled then saveSeat(meeting, seat) end
  result.unread = countNews(meeting, seat.id, math.max(seat.read, seat.shown or 0), wakeRuleOf(seat))
  result.unknownNames, result.lean = input.unknownNames, seat.lean or nil
  result.notListening = namesNotListening()
  result.wokenBy = seat.lean and not input.wait and wokenBy(meeting, seat) or nil
  return result
end

local function sendAsManager()
  renewBudget(meeting)
  message.role = 'manager'
  local id = postMessage(meeting, message)
  return { id = id, seq = meeting.seq, unknownNames = input.unknownNames }
end

local receipt = input.receipt and loadReceipt(meeting, input.receipt)
if receipt then
  if receipt.fingerprint ~= input.fingerprint then return refuse('key_reused') end
  return reply(receipt)
end
if seat and seat.status ~= 'seated' then return refuse('seat_' .. seat.status) end
if input.onlyIfRepeated then return reply({}) end
local original = input.replyTo and messageAt(meeting, input.replyTo)
if input.replyTo and not original then return refuse('no_original') end
if seat and input.after then
  if isBeyondLog(meeting, seat, input.after) then return refuse('beyond_log') end
  if hasMissedSomething() then return hold() end
end
if meeting.status == 'closed' then return refuse('closed') end
if seat and meeting.status == 'paused' then return refuse('paused_by_' .. meeting.pausedBy) end
if not hasRoom(meeting, meeting.pausedBy == 'budget' and 2 or 1, #message.textJson) then return refuse('log_full') end

if original then replyTo(original) end
for _, nameKey in ipairs(input.unknownKeys or {}) do table.insert(message.tags, awaitingTag(nameKey)) end
local result = seat and sendAsAgent() or sendAsManager()
if input.receipt then saveReceipt(meeting, input.receipt, input.fingerprint, result) end
saveMeeting(meeting)
return reply(result)
