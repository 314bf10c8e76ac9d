--#include events/includes/start.lua

-- The reply to a poll or a push: the next page of entries from where the request starts.
local function replyWithBatch(request)
  local stream = loadStream(request.stream)
  local head = headOf(stream)
  local from, truncated = startOf(stream, head, request)
  local result = { from = from, fromAt = timeAt(stream, from), head = head, truncated = truncated, closed = stream.closed }
  return reply(result, (readPage(stream, from, head)))
end
