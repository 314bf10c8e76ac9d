--#include meetings/includes/shared-parts.lua

-- A receipt is the first result of a request that has an idempotency key.

-- What a receipt's key and its place in the hash take.
local RECEIPT_BYTES = 130
-- Up to this many names take no more room than the hash of a shared part would.
local MOST_INLINE_NAMES = 3

local function loadReceipt(meeting, receiptId)
  local receipt = loadRecord(MEETING_KEY.receipts(meeting.id), receiptId)
  if receipt and receipt.sharedPart then receipt.notListening = cjson.decode(loadSharedPart(meeting, receipt.sharedPart)) end
  return receipt
end

-- `fingerprint` tells a repeat from another request with the same key. The caller saves the meeting.
local function saveReceipt(meeting, receiptId, fingerprint, result)
  local receipt = { fingerprint = fingerprint }
  for field, value in pairs(result) do receipt[field] = value end
  if receipt.notListening and #receipt.notListening > MOST_INLINE_NAMES then
    receipt.sharedPart, receipt.notListening = retainSharedPart(meeting, cjson.encode(receipt.notListening)), nil
  end
  local json = cjson.encode(receipt)
  redis.call('HSET', MEETING_KEY.receipts(meeting.id), receiptId, json)
  meeting.bytes = meeting.bytes + #json + RECEIPT_BYTES
end
