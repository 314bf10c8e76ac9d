-- Lets an inbox be followed, now that every seat feeds it.
-- Input:  stream
-- Output: nothing
--#include events/includes/lifecycle.lua

if not loadFollower(input.stream, input.stream) then return refuse('no_access') end
admitFollower(input.stream, input.stream)
return reply({})
