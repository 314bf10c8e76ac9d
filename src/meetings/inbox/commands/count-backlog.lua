-- Counts an inbox's pointers that a wake rule accepts after a position.
-- Input:  stream, rule, after
-- Output: count
--#include events/includes/read.lua
--#include meetings/includes/inbox.lua

local inbox, stream = loadInbox(input.stream), loadStream(input.stream)
local first = inbox and entryAt(stream, math.max(input.after, stream.trimmed) + 1)
if not first then return reply({ count = 0 }) end
return reply({ count = (inbox.counts[input.rule] or 0) - (cjson.decode(first).counts[input.rule] or 0) })
