-- Stores a message, from a seat or from the manager. A repeated idempotency key gets its first result.
-- Input:  meeting, and either manager or seat and owner; to?, quiet?; receipt? and fingerprint?; onlyIfRepeated?
--         raw: the message's text, as JSON
-- Output: id, seq; for a seat also unread, paused and notListening
--#include meetings/includes/listening.lua
--#include meetings/includes/post.lua
--#include meetings/includes/receipts.lua
--#include meetings/includes/seat.lua

local message = { textJson = ARGV[FIRST_RAW], to = input.to, quiet = input.quiet }
local meeting, seat, unknown = loadSpeaker(input)
if not meeting then return refuse(unknown) end

local function namesNotListening()
  local names = {}
  for _, seatId in ipairs(seatsNotListening(meeting)) do
    local name = seatId ~= seat.id and redis.call('HGET', MEETING_KEY.roster(meeting.id), seatId)
    if name then names[#names + 1] = name end
  end
  return names
end

local function sendAsAgent()
  message.role, message.sender = 'agent', seat
  local result = { id = postMessage(meeting, message) }
  result.seq = meeting.seq
  result.paused = spendBudget(meeting) or nil
  if markSeen(seat) then saveSeat(meeting, seat) end
  result.unread = countNews(meeting, seat.id, seat.read)
  result.notListening = namesNotListening()
  return result
end

local function sendAsManager()
  renewBudget(meeting)
  message.role = 'manager'
  local id = postMessage(meeting, message)
  return { id = id, seq = meeting.seq }
end

local receipt = input.receipt and loadReceipt(meeting, input.receipt)
if receipt then
  if receipt.fingerprint ~= input.fingerprint then return refuse('key_reused') end
  return reply(receipt)
end
if seat and seat.status ~= 'seated' then return refuse('seat_' .. seat.status) end
if input.onlyIfRepeated then return reply({}) end
if meeting.status == 'closed' then return refuse('closed') end
if seat and meeting.status == 'paused' then return refuse('paused_by_' .. meeting.pausedBy) end
if not hasRoom(meeting, meeting.pausedBy == 'budget' and 2 or 1, #message.textJson) then return refuse('log_full') end

local result = seat and sendAsAgent() or sendAsManager()
if input.receipt then saveReceipt(meeting, input.receipt, input.fingerprint, result) end
saveMeeting(meeting)
return reply(result)
