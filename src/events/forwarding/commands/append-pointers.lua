-- Appends a forwarding lane's pointers to its destination, leaving out repeats.
-- Input:  stream, pointers
-- Output: nothing
--#include events/includes/pointers.lua

local obstacle = whyNoPointers(input.stream)
if obstacle then return refuse(obstacle) end
for _, pointer in ipairs(withoutRepeats(input.stream, input.pointers)) do
  appendEntry(input.stream, 'pointer', fieldsOf(pointer))
end
return reply({})
