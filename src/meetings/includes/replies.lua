--#include events/includes/read.lua
--#include meetings/includes/marks.lua

-- The stored JSON of the message with this seq, if there is one.
local function messageAt(meeting, seq)
  local entry = seq <= meeting.seq and entryAt(loadStream(meeting.id), seq)
  return entry and string.find(entry, '^{"type":"message"') and entry or nil
end

-- The tags by which a seat's reply to the message `seq` is found.
local function tagsOfReply(seatId, seq, quiet)
  local tags = { seatTag(TAG.ownReply, seatId), seatTag(TAG.ownReplyTo .. seq, seatId) }
  if not quiet then tags[3] = TAG.replyTo .. seq end
  return tags
end

-- Whether, since `after`, another seat has had the last word in reply to the message `seq`.
local function isAnsweredByAnother(meeting, seatId, seq, after)
  local latest = latestMarks(meeting, TAG.replyTo .. seq, 1)[1]
  return latest ~= nil and latest > after and countMarks(meeting, seatTag(TAG.from, seatId), latest - 1, latest) == 0
end

-- The tag of a message that mentions a name which nobody has yet.
local function awaitingTag(nameKey)
  return TAG.awaiting .. string.sub(redis.sha1hex(nameKey), 1, 8)
end

-- A seat has answered a message if it has replied to it, or has since said anything that is no reply to another.
local function hasAnswered(meeting, seatId, seq)
  local function countOwn(tag) return countMarks(meeting, seatTag(tag, seatId), seq, meeting.seq) end
  return countOwn(TAG.ownReplyTo .. seq) > 0 or countOwn(TAG.from) > countOwn(TAG.ownReply)
end

-- The room's notices and an assignment's steps want no reply. Within a text, these quotation marks would be escaped.
local function wantsReply(message)
  return not (string.find(message, '"role":"room"', 1, true) or string.find(message, '"assignment":', 1, true))
end

local MOST_UNANSWERED, MOST_SEARCHED = 5, 20

-- The latest messages up to `through` that name the seat, or named it before it came, and that it has not answered.
local function unansweredMentions(meeting, seat, through)
  local seqs = latestMarks(meeting, seatTag(TAG.to, seat.id), MOST_SEARCHED, through)
  for _, seq in ipairs(latestMarks(meeting, awaitingTag(seat.nameKeys[1]), MOST_SEARCHED, through)) do seqs[#seqs + 1] = seq end
  table.sort(seqs)
  local messages = {}
  for index = #seqs, 1, -1 do
    if #messages < MOST_UNANSWERED and seqs[index] ~= seqs[index + 1] and not hasAnswered(meeting, seat.id, seqs[index]) then
      local message = messageAt(meeting, seqs[index])
      if message and wantsReply(message) then messages[#messages + 1] = message end
    end
  end
  return messages
end
