--#include prelude.lua

local PAGE_BYTES = 32768

-- The entries after `after`, up to about a page. Reads grow with the entries' size, so large ones are not over-read.
local function page(after, head)
  local entries, bytes, count = {}, 0, 8
  while after + #entries < head and bytes < PAGE_BYTES do
    local from = after + #entries
    local chunk = redis.call('LRANGE', KEY.log, from, math.min(from + count, head) - 1)
    if #chunk == 0 then break end
    for _, entry in ipairs(chunk) do
      entries[#entries + 1] = entry
      bytes = bytes + #entry
      if bytes >= PAGE_BYTES then break end
    end
    count = math.min(128, math.ceil((PAGE_BYTES - bytes) * #entries / bytes))
  end
  return entries
end
