-- Reads about a page of a log.
-- Input:  stream, after; manager, if the caller's access has to be checked
-- Output: head; rows: the entries after `after`
--#include events/includes/read.lua

local stream = loadStream(input.stream)
if not stream or stream.deleted or (input.manager and stream.manager ~= input.manager) then return refuse('no_stream') end
local head = headOf(stream)
if input.after > head then return refuse('beyond_log') end
local setAside = input.after < stream.trimmed and redis.call('HGET', STREAM_KEY.setAside(stream.id), input.after + 1)
if setAside then return reply({ head = head }, { setAside }) end
return reply({ head = head }, (readPage(stream, math.max(input.after, stream.trimmed), head)))
