import { homedir } from 'node:os';
import { resolve } from 'node:path';
import envPaths from 'env-paths';
import { z } from 'zod';
import { SetupError } from '../base/errors.ts';
import type { Settings } from '../base/settings.ts';
import { DAY_MS } from '../base/time.ts';
import { SHORTEST_SECRET } from '../redis/embedded/data-folder.ts';
import { tidy } from './options.ts';

const whole = (most: number) => z.string().regex(/^\d+$/).transform(Number).pipe(z.number().max(most));
const oneOf = <const Values extends readonly [string, ...string[]]>(values: Values) =>
  z.string().toLowerCase().pipe(z.enum(values));
const listOf = <Item extends z.ZodType<unknown, string>>(item: Item) =>
  z
    .string()
    .transform((list) => list.split(/[\s,]+/).filter(Boolean))
    .pipe(z.array(item));
const origin = z
  .url({ protocol: /^https?$/ })
  .transform((text) => new URL(text))
  .refine((url) => url.href === `${url.origin}/` && !url.host.includes('*'))
  .transform((url) => url.origin);
/** As in curl, an address with no scheme is http. */
const webAddress = z
  .string()
  .transform((text) => (text.includes('://') ? text : `http://${text}`))
  .pipe(z.url({ protocol: /^https?$/ }))
  .transform((text) => new URL(text));
const host = z
  .string()
  .transform((text) => text.replace(/^\[(.*)\]$/, '$1'))
  .pipe(z.union([z.ipv6(), z.hostname().refine((name) => URL.canParse(`http://${name}`))]));
// A password with a bare "/", "?" or "#" would be read as the host, which errors print.
const redisUrl = z
  .url({ protocol: /^rediss?$/, hostname: /./, normalize: true })
  .regex(/^\w+:\/\/[^/?#]+(\/\d*)?(\?[^@#]*)?$/)
  .refine(isPercentEncoded);
// Any port goes with an allowed name, so one that is given is dropped.
const allowedHost = webAddress.transform((url) => url.hostname).refine((name) => !name.includes('*'));
const proxyUrl = webAddress.transform((url) => url.href).refine(isPercentEncoded);
const allowedOrigins = z.union([
  z
    .string()
    .regex(/^none$/i)
    .transform((): string[] => []),
  listOf(origin),
]);
const folder = z.string().transform((path) => resolve(path.replace(/^~(?=\/|$)/, homedir)));
const SIZE = /^(\d+(?:\.\d+)?) *(?:([kmgt])i?)?b?$/;
const memorySize = z
  .string()
  .toLowerCase()
  .transform((text) => {
    const [, amount, unit = ' '] = SIZE.exec(text) ?? [];
    return Math.floor(Number(amount) * 1024 ** ' kmgt'.indexOf(unit));
  })
  .pipe(z.int().min(16 * 2 ** 20));
const secret = z.string().min(SHORTEST_SECRET);

function isPercentEncoded(text: string): boolean {
  try {
    decodeURIComponent(text);
    return true;
  } catch {
    return false;
  }
}

/** One setting from the environment. A blank one counts as unset. Its value is never echoed: it may be a secret. */
function setting<Value>(name: string, schema: z.ZodType<Value, string>, mustBe: string): Value | undefined {
  const text = tidy(process.env[name]);
  if (!text) return undefined;
  const parsed = schema.safeParse(text);
  if (!parsed.success) throw new SetupError(`${name} must be ${mustBe}.`);
  return parsed.data;
}

export function readSettings(): Settings {
  const paths = envPaths('earshot', { suffix: '' });
  const settings: Settings = {
    host: setting('EARSHOT_HOST', host, 'an IP address or a host name, with no port') ?? '127.0.0.1',
    port: setting('EARSHOT_PORT', whole(65_535), 'a port number, 65535 at most') ?? 4747,
    publicUrl: setting(
      'EARSHOT_PUBLIC_URL',
      origin,
      'an http or https address with no path, like https://earshot.example',
    ),
    allowedHosts:
      setting(
        'EARSHOT_ALLOWED_HOSTS',
        listOf(allowedHost),
        'exact host names with commas between, like host.docker.internal',
      ) ?? [],
    allowedOrigins: setting(
      'EARSHOT_ALLOWED_ORIGINS',
      allowedOrigins,
      'exact origins with commas between, like https://claude.ai, or "none"',
    ) ?? ['https://claude.ai', 'https://chatgpt.com'],
    httpsProxy: setting(
      process.env.https_proxy ? 'https_proxy' : 'HTTPS_PROXY',
      proxyUrl,
      'an http or https proxy, like http://proxy.example:3128, with any password percent-encoded',
    ),
    dataDir: setting('EARSHOT_DATA_DIR', folder, 'a path') ?? resolve(paths.data),
    cacheDir: setting('EARSHOT_CACHE_DIR', folder, 'a path') ?? resolve(paths.cache),
    redisUrl: setting(
      'EARSHOT_REDIS_URL',
      redisUrl,
      'a URL like redis://:password@host:6379 or rediss://…, with the password percent-encoded',
    ),
    redisCluster: setting('EARSHOT_REDIS_CLUSTER', z.stringbool(), 'true or false') ?? false,
    maxMemory: setting('EARSHOT_MAX_MEMORY', memorySize, 'a size of 16mb or more, like 512mb or 2gb'),
    secret: setting('EARSHOT_SECRET', secret, '32 characters or more'),
    managerKey: setting('EARSHOT_MANAGER_KEY', secret.regex(/^[ -~]+$/), '32 ASCII characters or more'),
    metricsToken: setting('EARSHOT_METRICS_TOKEN', secret, '32 characters or more'),
    trustedCallbackOrigins:
      setting(
        'EARSHOT_TRUSTED_CALLBACK_ORIGINS',
        listOf(origin),
        'exact origins with commas between, like http://127.0.0.1:8080',
      ) ?? [],
    retryDelaysMs: setting(
      'EARSHOT_RETRY_DELAYS_MS',
      listOf(whole(DAY_MS).refine(Boolean)).refine((list) => list.length > 0),
      'milliseconds, from 1 to a day, with commas between',
    ) ?? [1000, 5000, 30_000, 300_000],
    rateLimit:
      setting('EARSHOT_RATE_LIMIT', whole(Number.MAX_SAFE_INTEGER), 'a whole number of requests a second, or 0') ?? 200,
    role: setting('EARSHOT_ROLE', oneOf(['all', 'api', 'worker']), 'all, api or worker') ?? 'all',
    logLevel:
      setting(
        'EARSHOT_LOG_LEVEL',
        oneOf(['debug', 'info', 'warn', 'error', 'silent']),
        'debug, info, warn, error or silent',
      ) ?? 'info',
  };
  if (!settings.redisUrl && settings.redisCluster)
    throw new SetupError('EARSHOT_REDIS_CLUSTER needs EARSHOT_REDIS_URL to name one of its nodes.');
  if (!settings.redisUrl && settings.role !== 'all')
    throw new SetupError(
      `EARSHOT_ROLE=${settings.role} needs EARSHOT_REDIS_URL: processes cannot share the embedded Redis.`,
    );
  return settings;
}

/** What the other commands read, or hand to a listener's command. */
const CLIENT_VARIABLE = /^EARSHOT_(URL|AGENT_KEY|SEAT(_\w+)?)$/;

/** Variables that look like settings and are none. A misspelt one would otherwise leave its default in silence. */
export function straySettings(settings: Settings): string[] {
  const known = Object.keys(settings).map((key) => `EARSHOT_${key.replace(/[A-Z]/g, '_$&').toUpperCase()}`);
  return Object.keys(process.env).filter(
    (name) => /^earshot_/i.test(name) && !known.includes(name) && !CLIENT_VARIABLE.test(name),
  );
}
