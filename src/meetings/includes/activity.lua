--#include events/includes/append.lua
--#include events/includes/trim.lua
--#include meetings/includes/needs.lua

-- Another case of a need that is still open is not worth a notification until this much later.
local NOTIFY_AGAIN_AFTER_MS = 60000

-- Appends to the manager's stream of needs in this shard, while they have a notification address.
local function notifyManager(meeting, reason)
  local notifiedAt = meeting.notifiedAt or {}
  local streamId = redis.call('GET', SHARD_KEY.needsStreamOf(meeting.manager))
  if not streamId or now < (notifiedAt[reason] or 0) + NOTIFY_AGAIN_AFTER_MS then return end
  trimForwarded(streamId)
  if redis.call('LLEN', STREAM_KEY.log(streamId)) >= LIMIT.needsQueuedPerShard then return end
  notifiedAt[reason] = now
  meeting.notifiedAt = notifiedAt
  appendEntry(streamId, 'need', fieldsOf({ reason = reason, meeting = meeting.id, title = meeting.title }))
end

-- Tells the manager of the needs that this command has raised and left open, and places the meeting in their list.
local function recordActivity(meeting)
  if meeting.status == 'closed' then
    -- Only a mention can still be dealt with, by reading it.
    for reason in pairs(meeting.needs or {}) do
      if reason ~= 'mention' then clearNeed(meeting, reason) end
    end
  end
  if meeting.raised then
    for _, reason in ipairs(TABLE.needs) do
      if meeting.raised[reason] and meeting.needs and meeting.needs[reason] then
        meeting.neededAt = now
        notifyManager(meeting, reason)
      end
    end
    meeting.raised = nil
  end
  local activeAt = math.max(meeting.lastMessageAt, meeting.neededAt or 0)
  redis.call('ZADD', SHARD_KEY.activityOf(meeting.manager), activeAt + (meeting.needs and TABLE.needsFirst or 0), meeting.id)
end
