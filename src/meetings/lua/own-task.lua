--#include prelude.lua

local function loadOwnTask()
  local task = loadRecord(KEY.tasks, args.task)
  return task and task.owner == args.owner and task
end
