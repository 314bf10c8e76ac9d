-- Reads a page of assignments for the manager, oldest first.
-- Input:  meeting, manager, after (a number), most, unfinished?; texts (those to return)
-- Output: assignments, hasMore; rows: the messages that hold their texts
--#include meetings/includes/assignments.lua

local MOST_TEXT_BYTES = 256000

local meeting = loadManaged(input.meeting, input.manager)
if not meeting then return refuse('no_meeting') end

local numbers = {}
if input.unfinished then
  numbers = redis.call('ZRANGE', MEETING_KEY.unfinished(meeting.id), '(' .. input.after, '+inf', 'BYSCORE')
else
  for number = input.after + 1, math.min(meeting.assigned or 0, input.after + input.most + 1) do numbers[#numbers + 1] = number end
end

local assignments, rows, bytes = {}, {}, 0
for index, number in ipairs(numbers) do
  if index > input.most or bytes > MOST_TEXT_BYTES then break end
  assignments[index] = loadAssignment(meeting, number)
  local messages, size = messagesWithTexts(meeting, assignments[index], input.texts)
  for _, message in ipairs(messages) do rows[#rows + 1] = message end
  bytes = bytes + size
end
return reply({ assignments = assignments, hasMore = #assignments < #numbers }, rows)
