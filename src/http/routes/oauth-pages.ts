import { hash } from 'node:crypto';
import type { OutgoingHttpHeaders } from 'node:http';
import { isLoopback } from '../../auth/oauth/metadata.ts';
import type { Consent } from '../../auth/oauth/server.ts';
import { type Response, send } from '../router.ts';
import { OAUTH_SCRIPT } from './oauth-script.ts';
import { OAUTH_STYLE } from './oauth-style.ts';

export const PAGE_HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    `style-src 'sha256-${hash('sha256', OAUTH_STYLE, 'base64')}'`,
    `script-src 'sha256-${hash('sha256', OAUTH_SCRIPT, 'base64')}'`,
    "connect-src 'self'",
    "form-action 'self'",
    "frame-ancestors 'none'",
    "base-uri 'none'",
  ].join('; '),
  // Under `no-referrer` a browser would post the form with "Origin: null".
  'referrer-policy': 'same-origin',
};

export function sendPage(response: Response, status: number, page: string, headers?: OutgoingHttpHeaders): void {
  send(response, status, 'text/html; charset=utf-8', page, { ...PAGE_HEADERS, ...headers });
}

interface Markup {
  markup: string;
}

/** Every string that is put in stays text. */
function html(literals: TemplateStringsArray, ...values: (Markup | string)[]): Markup {
  const escaped = values.map((value) =>
    typeof value === 'string' ? value.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`) : value.markup,
  );
  return { markup: String.raw({ raw: literals }, ...escaped) };
}

function layout(title: string, body: Markup, head: Markup = html``): string {
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · Earshot</title>
<style>${{ markup: OAUTH_STYLE }}</style>
${head}
<main>
  <p class="brand">
    <svg viewBox="0 0 32 32" aria-hidden="true"><rect width="32" height="32" rx="9"/><path d="M10 15a1 1 0 1 0 .01 0M15.5 11.2a7 7 0 0 1 0 9.6M20 7.6a12.4 12.4 0 0 1 0 16.8"/></svg>
    Earshot
  </p>
  <div class="card">${body}</div>
</main>
</html>`.markup;
}

/** Where the code will go, which is the one thing on the page that an app cannot make up. */
function destinationOf(redirectUri: string): Markup {
  const url = new URL(redirectUri);
  // A user name can be made to look like a host.
  url.username = '';
  url.password = '';
  let place = html`${url.host}`;
  if (!/^https?:$/.test(url.protocol)) place = html`The program that opens ${url.protocol} links`;
  else if (isLoopback(url)) place = html`A program on this computer`;
  return html`<strong>${place}</strong><code>${url.href}</code>`;
}

/** Asks for the manager key. Its script puts the session in the key's place when the browser is signed in. */
function managerForm(buttons: Markup, problem: string | undefined): Markup {
  return html`<form method="post">
    <fieldset id="by-key">
      <label for="key">Manager key</label>
      <input id="key" name="key" type="password" autocomplete="current-password" required aria-describedby="hint">
      <p id="hint" class="note">It goes to Earshot only, never to the app.</p>
    </fieldset>
    <p id="by-session" class="note" hidden>Signed in as <strong><bdi id="user"></bdi></strong></p>
    <input id="proof" name="proof" type="hidden">
    ${problem ? html`<p class="problem" role="alert">${problem}</p>` : ''}
    <div class="buttons">${buttons}</div>
  </form>
  <script type="module">${{ markup: OAUTH_SCRIPT }}</script>`;
}

export function consentPage({ appName, publisher, redirectUri }: Consent, problem?: string): string {
  const source = publisher
    ? html`<strong>${publisher}</strong>`
    : html`<strong class="caution">Unverified</strong><span>The app chose its own name.</span>`;
  // Allow comes first, since Enter in the key's field presses the first button.
  const buttons = html`<button name="answer" value="allow" class="primary">Allow</button>
      <button name="answer" value="deny" formnovalidate>Deny</button>`;
  return layout(
    'Allow an app',
    html`<h1>Allow <bdi>“${appName}”</bdi> to take part in meetings?</h1>
  <dl>
    <div><dt>Publisher</dt><dd>${source}</dd></div>
    <div><dt>Sends you to</dt><dd>${destinationOf(redirectUri)}</dd></div>
  </dl>
  <ul>
    <li>It can start meetings, join those whose link it has, and read, speak and be woken in them.</li>
    <li>It can resume your other agents' seats in those meetings.</li>
    <li class="not">It can't browse your meetings or manage your keys.</li>
  </ul>
  ${managerForm(buttons, problem)}
  <p class="note last">Allow it only if you just began this in the app. You can revoke it at any time on Earshot's page, under Connect.</p>`,
  );
}

/** Asks before Earshot fetches an app's metadata document that it would not fetch for a stranger. */
export function documentPage(url: string, problem?: string): string {
  return layout(
    'Look up an app',
    html`<h1>Look up this app?</h1>
  <dl><div><dt>Its description is at</dt><dd><code>${url}</code></dd></div></dl>
  <p class="note">Earshot fetches that address only when a manager asks. You decide about the app in the next step.</p>
  ${managerForm(html`<button class="primary">Continue</button>`, problem)}`,
  );
}

/** A page and not a redirect: browsers hold every redirect after a form to `form-action`, the app's own too. */
function redirectPage(title: string, address: string, text: Markup): string {
  const refresh = html`<meta http-equiv="refresh" content="0; url=${address}">`;
  return layout(title, html`<h1>${title}</h1><p>${text}</p>`, refresh);
}

export function onwardPage({ appName }: Consent, verdict: 'Allowed' | 'Denied', address: string): string {
  return redirectPage(
    verdict,
    address,
    html`<a href="${address}">Taking you back to <bdi>“${appName}”</bdi></a>. If it opens in its own window, you can close this tab.`,
  );
}

export const lookingUpPage = (address: string): string =>
  redirectPage('Looking up the app', address, html`<a href="${address}">Continue</a>`);

export function problemPage(message: string): string {
  return layout(
    "Can't connect the app",
    html`<h1>Can't connect the app</h1>
  <p class="problem" role="alert">${message}</p>
  <p class="note last">Go back to the app and connect again.</p>`,
  );
}
