-- Adds a test to a user's notifications.
-- Input:  stream, user, subscription (its id)
-- Output: seq
--#include events/includes/pointers.lua
--#include events/includes/subscriptions.lua

if not loadSubscription(input.stream, input.subscription) then return refuse('no_notify_address') end
if whyNoPointers(input.stream) then return refuse('too_many_notifications') end
return reply({ seq = (appendEntry(input.stream, 'need', fieldsOf({ reason = 'test' }))) })
