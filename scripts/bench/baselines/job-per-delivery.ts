// (c) The usual design. The jobs are the only copy of a message, are added in one round trip, and leave no trace.
import { Queue, Worker } from 'bullmq';
import { newRedis, serve, signAndPost, subscribe, subscriptions } from './common.ts';

const queue = new Queue('deliveries', {
  connection: newRedis(),
  defaultJobOptions: { attempts: 5, backoff: { type: 'exponential', delay: 1000 }, removeOnComplete: true },
  streams: { events: { maxLen: 100 } },
});

new Worker('deliveries', ({ data }) => signAndPost(subscriptions.get(data.meeting)![data.index]!, data.message), {
  connection: newRedis(),
  concurrency: 500,
});

serve(subscribe, (meeting, message) =>
  queue.addBulk(subscriptions.get(meeting)!.map((_, index) => ({ name: 'post', data: { meeting, index, message } }))),
);
