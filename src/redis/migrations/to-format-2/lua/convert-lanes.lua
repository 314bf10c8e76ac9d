-- Lua would write an empty list as `{}`. A list that is left out reads as empty.
local function unlessEmpty(list)
  return list and #list > 0 and list or nil
end

-- Gives the fields of subscriptions and their progress the engine's names.
local function convertLanes(seatNames)
  rewriteRecords(newStream .. ':subscriptions', function(subscription)
    subscription.stream, subscription.follower, subscription.filter = id, subscription.seat, subscription.only
    subscription.followerName, subscription.account = seatNames[subscription.seat] or '', subscription.payer
    subscription.kind = subscription.name == 'meeting.unread' and 'doorbell' or 'webhook'
    subscription.actions, subscription.lastAction = subscription.orders, subscription.lastOrder
    for _, action in ipairs(subscription.actions) do action.type, action.action = action.action, nil end
    subscription.seat, subscription.only, subscription.payer, subscription.orders, subscription.lastOrder = nil, nil, nil, nil, nil
  end)

  rewriteRecords(newStream .. ':progress', function(progress)
    progress.retries, progress.deadLetters = unlessEmpty(progress.held), unlessEmpty(progress.dead)
    progress.replaying = unlessEmpty(progress.replaying)
    progress.watermark = progress.retries and progress.retries[1].seq - 1 or progress.cursor
    progress.gap = progress.gap and { action = progress.gap, failures = 0, retryAt = 0 }
    progress.termination, progress.feed, progress.lastAction = progress.farewell, progress.bell, progress.lastOrder
    -- A doorbell that has never rung has nothing worth keeping, and its list of rings is empty.
    if progress.feed and #progress.feed.recent == 0 then progress.feed = nil end
    progress.held, progress.dead, progress.farewell, progress.bell, progress.lastOrder = nil, nil, nil, nil, nil
  end)
end
