--#include events/includes/followers.lua

-- An inbox is a stream of pointers with one follower, which has the inbox's own id. Its record is:
--   counts  for each wake rule, how many pointers it has ever accepted
--   wait    the id of its one wait
--   tasks   the ids of its stored tasks, oldest first
--   shared  the ways of listening that the shards were last told of
--   sharing while they are being told again, the follower's count of changes
local function loadInbox(inboxId)
  return loadRecord(INBOX_KEY.record(inboxId), 'state')
end

local function saveInbox(inbox)
  saveRecord(INBOX_KEY.record(inbox.id), 'state', inbox)
end

-- The inbox and follower that a request names, if it is open and its credential owns it.
local function loadOwnInbox(request)
  local follower = loadCaller({ stream = request.stream, follower = request.stream, owner = request.owner })
  return follower and loadInbox(request.stream), follower
end

-- The seats that may have something unread under a wake rule, by the seq of the inbox's latest entry for each.
local function candidatesKey(inboxId, rule)
  return INBOX_KEY.candidates(inboxId) .. rule
end

local function loadInboxTask(inboxId, taskId)
  return loadRecord(INBOX_KEY.tasks(inboxId), taskId)
end

local function saveInboxTask(inboxId, task)
  saveRecord(INBOX_KEY.tasks(inboxId), task.id, task)
end
