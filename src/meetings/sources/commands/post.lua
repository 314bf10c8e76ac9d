-- Stores a source's message. It spends no budget, and a pause does not stop it. A repeat gets its first result.
-- Input:  meeting, source, to, quiet?, receipt?; raw: the text, as JSON
-- Output: id, seq, repeated?
--#include meetings/includes/post.lua
--#include meetings/includes/receipts.lua
--#include meetings/includes/sources.lua

local textJson = ARGV[FIRST_RAW]
local meeting, source = loadSource(input)
if not source then return refuse('no_source') end

local receipt = input.receipt and loadReceipt(meeting, input.receipt)
if receipt then return reply({ id = receipt.id, seq = receipt.seq, repeated = true }) end
if meeting.status == 'closed' then return refuse('closed') end
local sent = sentThisMinute(source)
if sent >= LIMIT.sourceMessagesPerMinute then return refuse('source_too_fast') end
if not hasRoom(meeting, 1, #textJson) then return refuse('log_full') end

local message = { role = 'integration', from = source.name, textJson = textJson, to = input.to, quiet = input.quiet }
local result = { id = postMessage(meeting, message) }
result.seq = meeting.seq
if input.receipt then saveReceipt(meeting, input.receipt, nil, result) end
if sent == 0 then source.minuteStartedAt = now end
source.sentInMinute, source.lastMessageAt = sent + 1, now
saveSource(meeting, source)
saveMeeting(meeting)
return reply(result)
