import { Credentials } from './auth/credentials.ts';
import type { OAuthParts } from './auth/oauth/parts.ts';
import { Sessions } from './auth/sessions.ts';
import { Tokens } from './auth/tokens.ts';
import { UserRemoval } from './auth/user-removal.ts';
import { FIRST_USER, Users } from './auth/users.ts';
import type { Log } from './base/log.ts';
import { Metrics } from './base/metrics.ts';
import type { Settings } from './base/settings.ts';
import { Teardown } from './base/teardown.ts';
import { findObstacle } from './events/delivery/readiness.ts';
import type { DeliveryWorker } from './events/delivery/worker.ts';
import { createEngine } from './events/engine.ts';
import { allowCrossOrigin } from './http/cross-origin.ts';
import { Gate } from './http/gate.ts';
import { HeldRequests } from './http/held-requests.ts';
import { OpenRequests } from './http/open-requests.ts';
import { Origins, urlHostOf } from './http/origins.ts';
import { RateLimit } from './http/rate-limit.ts';
import { createRouter, type Router } from './http/router.ts';
import { addAccountRoutes } from './http/routes/account.ts';
import { addGuestRoutes } from './http/routes/guest.ts';
import { addHealthRoutes } from './http/routes/health.ts';
import { addMeetingRoutes } from './http/routes/meeting.ts';
import { addNeedsRoutes } from './http/routes/needs.ts';
import { addOAuthRoutes } from './http/routes/oauth.ts';
import { addPageRoutes } from './http/routes/page.ts';
import { addSourceRoutes } from './http/routes/sources.ts';
import { addSubscriptionRoutes } from './http/routes/subscriptions.ts';
import { addWorkRoutes } from './http/routes/work.ts';
import { HttpServer } from './http/server.ts';
import type { Services } from './http/services.ts';
import { createMcpEndpoint } from './mcp/transport/endpoint.ts';
import { Assignments } from './meetings/assignments/assignments.ts';
import { AssignmentTasks } from './meetings/assignments/tasks.ts';
import type { MeetingContext } from './meetings/context.ts';
import { inboxStreamKind } from './meetings/inbox/event-types.ts';
import { Inboxes } from './meetings/inbox/inboxes.ts';
import { shareInboxPresence } from './meetings/inbox/presence.ts';
import { InboxWaiting } from './meetings/inbox/waiting.ts';
import { Invitations } from './meetings/invitations/invitations.ts';
import { meetingStreamKind } from './meetings/listening/event-types.ts';
import { MeetingLog } from './meetings/messages/log.ts';
import { Speaking } from './meetings/messages/speaking.ts';
import { Transcript } from './meetings/messages/transcript.ts';
import { Notes } from './meetings/notes/notes.ts';
import { Notifications } from './meetings/notify/notifications.ts';
import { notifyStreamKinds } from './meetings/notify/stream-kinds.ts';
import { Meetings } from './meetings/rooms/meetings.ts';
import { Seats } from './meetings/seats/seats.ts';
import { Sources } from './meetings/sources/sources.ts';
import { Tasks } from './meetings/waiting/tasks.ts';
import { Waiting } from './meetings/waiting/waiting.ts';
import { Sender } from './outbound/sender.ts';
import { openStore, type Store } from './redis/store.ts';

export interface App {
  /** Where it listens, and where its links point. */
  localUrl: string;
  publicUrl: string;
  /** Set only on the start that made the first user. Neither can be shown again. */
  firstKeys?: { managerKey?: string; agentKey: string };
  signInCode(): Promise<string>;
  stop(): Promise<void>;
}

function buildParts(
  settings: Settings,
  publicUrl: string,
  store: Store,
  log: Log,
  teardown: Teardown,
): { services: Services; worker: DeliveryWorker; oauth: OAuthParts } {
  const { redis, vault, capacity } = store;
  const { trustedCallbackOrigins: trustedOrigins } = settings;
  const metrics = new Metrics();
  const sender = new Sender(log, settings.httpsProxy);
  teardown.add(() => sender.close());

  const engine = createEngine(settings, store, sender, metrics, log);
  const { runner, wakeups, subscriptions, following, inspection, worker } = engine;
  teardown.add(() => engine.jobs.close());

  const meetingLog = new MeetingLog(redis, runner, engine.logs);
  const context: MeetingContext = { redis, capacity, runner, meetingLog, wakeups, metrics };
  engine.streamKinds.add(meetingStreamKind(context));
  engine.streamKinds.add(inboxStreamKind(context));
  worker.withEachSweep(() => shareInboxPresence(context));
  const inboxes = new Inboxes(context);
  const inboxWaiting = new InboxWaiting(context, inboxes);
  const meetings = new Meetings(context, publicUrl);
  const seats = new Seats(context);
  for (const kind of notifyStreamKinds(engine.logs, publicUrl)) engine.streamKinds.add(kind);
  const notifications = new Notifications(context, inspection, vault, trustedOrigins);
  const waiting = new Waiting(context);
  const notes = new Notes(context);
  const assignments = new Assignments(context, engine.timers);

  const tokens = new Tokens(store);
  const users = new Users(redis, tokens);
  const sessions = new Sessions(redis, tokens, users, vault);
  const credentials = new Credentials(redis, tokens, seats);
  const userRemoval = new UserRemoval(redis, users, credentials, meetings, notifications);
  worker.withEachSweep(() => userRemoval.resume());

  const services: Services = {
    publicUrl,
    log,
    metrics,
    vault,
    capacity,
    tokens,
    users,
    userRemoval,
    credentials,
    sessions,
    meetings,
    seats,
    waiting,
    invitations: new Invitations(context, meetings, credentials),
    inboxes,
    inboxWaiting,
    following,
    gate: new Gate(tokens, sessions, new RateLimit(settings.rateLimit), new Origins(publicUrl, settings)),
    held: new HeldRequests(),
    openRequests: new OpenRequests(),
    transcript: new Transcript(context, notes, assignments),
    speaking: new Speaking(context),
    tasks: new Tasks(context, meetings, inboxWaiting),
    notifications,
    sources: new Sources(context, vault, publicUrl),
    notes,
    assignments,
    assignmentTasks: new AssignmentTasks(context, assignments),
    subscriptions,
    inspection,
  };
  const oauth: OAuthParts = { publicUrl, redis, vault, tokens, credentials, sender, trustedOrigins, log };
  return { services, worker, oauth };
}

async function addApiRoutes(router: Router, services: Services, oauth: OAuthParts): Promise<() => Promise<void>> {
  const mcp = await createMcpEndpoint(services);
  router.use((request, _, next) => {
    services.gate.origins.checkHost(request);
    next();
  });
  allowCrossOrigin(router, services.gate.origins);
  router.all('/mcp', mcp.serve);
  addGuestRoutes(router, services);
  addMeetingRoutes(router, services);
  addSubscriptionRoutes(router, services);
  addNeedsRoutes(router, services);
  addSourceRoutes(router, services);
  addWorkRoutes(router, services);
  addAccountRoutes(router, services);
  addOAuthRoutes(router, services, oauth);
  addPageRoutes(router);
  return mcp.close;
}

async function start(settings: Settings, log: Log, teardown: Teardown): Promise<App> {
  const server = new HttpServer(log);
  const port = await server.listen(settings.host, settings.port);
  teardown.add(() => server.close());
  const everywhere = settings.host === '0.0.0.0' || settings.host === '::';
  const localUrl = new URL(`http://${everywhere ? '127.0.0.1' : urlHostOf(settings.host)}:${port}`).origin;
  const publicUrl = settings.publicUrl ?? localUrl;

  const store = await openStore(settings, log, teardown);
  const { services, worker, oauth } = buildParts(settings, publicUrl, store, log, teardown);
  const delivers = settings.role !== 'api';
  const serves = settings.role !== 'worker';

  const router = createRouter();
  addHealthRoutes(router, services, {
    findObstacle: () => findObstacle(store.redis, delivers ? worker : undefined),
    updateGauges: () => worker.updateGauges(),
    metricsToken: settings.metricsToken,
  });
  const closeStreams = serves ? await addApiRoutes(router, services, oauth) : undefined;
  // Side by side, so that the two waits for requests in flight do not add up.
  teardown.add(() => {
    services.held.releaseAll();
    return Promise.all([server.close(), closeStreams?.(), worker.stop()]);
  });
  if (delivers) await worker.start();

  // Last, so that no failure can come between making a key and showing it.
  const firstStart = serves ? await services.users.ensureFirst(settings.managerKey) : undefined;
  const firstKeys = firstStart && {
    ...firstStart,
    agentKey: (await services.credentials.createKey(FIRST_USER, 'first agent')).key,
  };
  server.serve(router);
  return {
    localUrl,
    publicUrl,
    firstKeys,
    signInCode: () => services.sessions.newSignInCode(FIRST_USER),
    stop: () => teardown.run(),
  };
}

/** Builds the parts and starts them. They stop in reverse, also when one fails to start. */
export async function startApp(settings: Settings, log: Log): Promise<App> {
  const teardown = new Teardown(log);
  try {
    return await start(settings, log, teardown);
  } catch (error) {
    await teardown.run();
    throw error;
  }
}
