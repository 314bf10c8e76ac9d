--#include events/includes/read.lua
--#include meetings/includes/marks.lua

-- About a page of the entries with after < seq <= last, without the seat's own messages, which are never read.
-- Also returns the position that the page reaches.
local function readOthersPage(meeting, seatId, after, last)
  local entries, bytes, position = {}, 0, after
  while position < last and bytes < PAGE_BYTES do
    local own = nextMark(meeting, seatTag(TAG.from, seatId), position)
    if own == position + 1 then
      position = math.min(last, positionBeforeNews(meeting, seatId, position, 'all') or last)
    else
      local run, runBytes = readPage(loadStream(meeting.id), position, math.min(last, (own or math.huge) - 1), PAGE_BYTES - bytes)
      if #run == 0 then break end
      for _, entry in ipairs(run) do entries[#entries + 1] = entry end
      position, bytes = position + #run, bytes + runBytes
    end
  end
  return entries, position
end
