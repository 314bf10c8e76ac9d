-- Reads the entries that pointers into one shard name, for the credential that owns the pointers' stream.
-- Input:  owner, pointers: [{ stream, follower, sourceSeq }]
-- Output: rows: for each pointer its entry, or '' if the credential does not speak for that follower now
--#include events/includes/followers.lua
--#include events/includes/read.lua

local rows = {}
for index, pointer in ipairs(input.pointers) do
  pointer.owner = input.owner
  rows[index] = loadCaller(pointer) and entryAt(loadStream(pointer.stream), pointer.sourceSeq) or ''
end
return reply({}, rows)
