-- Finds when an entry was appended, for a cursor.
-- Input:  stream, seq
-- Output: at
--#include events/includes/read.lua

local stream = loadStream(input.stream)
return reply({ at = stream and timeAt(stream, input.seq) or 0 })
