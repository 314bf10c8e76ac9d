-- Has a worker take up a stream and look at its subscriptions, though none of them may be owed anything.
-- Input:  stream
-- Output: nothing
--#include events/includes/due.lua

local stream = loadStream(input.stream)
if stream then revise(stream) end
return reply({})
