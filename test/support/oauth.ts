import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { type RequestListener, request } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { Agent as Dispatcher, setGlobalDispatcher } from 'undici';
import { certificate } from './certificate.ts';
import { MANAGER_KEY } from './earshot.ts';
import { call } from './http.ts';

/** An https server on loopback, which this process's own requests trust from now on. */
export async function serveTls(listener: RequestListener, hostname = '127.0.0.1') {
  const tls = await certificate();
  setGlobalDispatcher(new Dispatcher({ connect: { ca: tls.cert } }));
  const server = createServer(tls, listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    origin: `https://${hostname}:${(server.address() as AddressInfo).port}`,
    stop: () => server.close().closeAllConnections(),
  };
}

/** Stands in for a tunnel: it ends TLS and passes each request on as it came, with `headers` on top. */
export function startProxy(target: () => string, headers: () => object = () => ({})) {
  return serveTls((incoming, outgoing) => {
    const options = { method: incoming.method, headers: { ...incoming.headers, ...headers() }, agent: false };
    const onward = request(target() + incoming.url, options, (answer) => {
      answer.pipe(outgoing.writeHead(answer.statusCode!, answer.headers));
    });
    incoming.pipe(onward.on('error', () => outgoing.destroy()));
  }, 'localhost');
}

const FORM = { 'content-type': 'application/x-www-form-urlencoded' };
type Fields = Record<string, string | undefined>;
const encode = (fields: Fields) =>
  String(new URLSearchParams(Object.entries(fields).filter(([, value]) => value !== undefined) as string[][]));

/** A browser at the level of the wire. It keeps cookies, and follows redirects only within Earshot. */
export class Visitor {
  readonly cookies = new Map<string, string>();

  /** What the page keeps in its origin's storage, and the consent page's script adds to a form. */
  proof?: string;

  constructor(readonly base: string) {}

  async visit(url: string, form?: Fields, headers = {}) {
    const answer = await call(form ? 'POST' : 'GET', url, form && encode({ proof: this.proof, ...form }), {
      accept: 'text/html',
      cookie: [...this.cookies.values()].join('; '),
      ...(form && { ...FORM, origin: this.base }),
      ...headers,
    });
    this.keep(answer.headers['set-cookie']);
    const next =
      (answer.headers.location as string) ?? /content="0; url=(.*?)"/.exec(answer.text)?.[1]?.replaceAll('&#38;', '&');
    if (next?.startsWith(`${this.base}/oauth/`)) return this.visit(next);
    return { ...answer, url, sentTo: next ? new URL(next) : undefined };
  }

  async signIn(key = MANAGER_KEY) {
    const { headers, body } = await call('POST', `${this.base}/api/session`, { key });
    this.keep(headers['set-cookie']);
    this.proof = body.proof;
    return this;
  }

  private keep(cookies: string | string[] = []) {
    for (const cookie of [cookies].flat()) this.cookies.set(cookie.split('=')[0]!, cookie.split(';')[0]!);
  }
}

/** An OAuth client at the level of the wire, for tests of what is refused. */
export class OAuthApp {
  readonly verifier = randomBytes(32).toString('base64url');

  constructor(
    readonly base: string,
    readonly id: string,
    readonly redirectUri: string,
  ) {}

  static async register(base: string, redirectUri = 'https://app.example/back', more = {}) {
    const metadata = { client_name: 'Test app', redirect_uris: [redirectUri], ...more };
    const { status, text, body } = await call('POST', `${base}/oauth/register`, metadata);
    if (status !== 201) throw new Error(`${status} ${text}`);
    return Object.assign(new OAuthApp(base, body.client_id, redirectUri), { metadata: body });
  }

  authorizationUrl(more: Fields = {}) {
    return `${this.base}/oauth/authorize?${encode({
      client_id: this.id,
      redirect_uri: this.redirectUri,
      response_type: 'code',
      scope: 'meetings offline_access',
      state: 'the state',
      code_challenge: createHash('sha256').update(this.verifier).digest('base64url'),
      code_challenge_method: 'S256',
      resource: `${this.base}/mcp`,
      ...more,
    })}`;
  }

  /** Has a person allow it, and returns the code. */
  async code(more: Fields = {}, key = MANAGER_KEY, visitor = new Visitor(this.base)) {
    const consent = await visitor.visit(this.authorizationUrl(more));
    const { sentTo, text } = await visitor.visit(consent.url, { answer: 'allow', key });
    const code = sentTo?.searchParams.get('code');
    if (!code) throw new Error(`No code: ${consent.sentTo ?? sentTo ?? consent.text + text}`);
    return code;
  }

  post(endpoint: 'token' | 'revoke', fields: Fields) {
    return call('POST', `${this.base}/oauth/${endpoint}`, encode({ client_id: this.id, ...fields }), FORM);
  }

  redeem(code: string, more: Fields = {}) {
    const proof = { code, code_verifier: this.verifier, redirect_uri: this.redirectUri };
    return this.post('token', { grant_type: 'authorization_code', ...proof, ...more });
  }

  refresh(token: string, more: Fields = {}) {
    return this.post('token', { grant_type: 'refresh_token', refresh_token: token, ...more });
  }

  async tokens(...how: Parameters<OAuthApp['code']>) {
    const { status, text, body } = await this.redeem(await this.code(...how), { resource: how[0]?.resource });
    if (status !== 200) throw new Error(`${status} ${text}`);
    return body;
  }
}
