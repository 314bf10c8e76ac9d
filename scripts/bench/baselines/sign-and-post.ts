// (d) The limit: nothing is stored, ordered or retried.
import { serve, signAndPost, subscribe, subscriptions } from './common.ts';

serve(subscribe, (meeting, message) => {
  for (const subscription of subscriptions.get(meeting)!) void signAndPost(subscription, message);
});
