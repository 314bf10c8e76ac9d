import http from 'node:http';
import https from 'node:https';
import { isIP, isIPv6, type Socket } from 'node:net';
import { urlToHttpOptions } from 'node:url';
import ipaddr from 'ipaddr.js';
import { getProxyForUrl } from 'proxy-from-env';
import type { buildConnector } from 'undici';
import { errnoOf } from '../base/errors.ts';
import type { AddressesOf } from './address-guard.ts';

/** The proxy failed, so the request never reached its target. The message names neither address nor password. */
export class ProxyError extends Error {}

/** Shorter than an attempt, so that a silent proxy is reported as such. */
const TUNNEL_TIMEOUT_MS = 4000;
const MOST_ADDRESSES_TRIED = 3;

/** Whether a request to this origin goes through `HTTPS_PROXY`: it is https, not on loopback, and not in `NO_PROXY`. */
export function usesProxy(origin: string): boolean {
  const { protocol, hostname } = new URL(origin);
  const host = hostname.replace(/^\[|\]$/g, '');
  const loopback = isIP(host) ? ipaddr.parse(host).range() === 'loopback' : host === 'localhost';
  return protocol === 'https:' && !loopback && getProxyForUrl(origin) !== '';
}

/**
 * Connects through a proxy, and then speaks TLS with the target by `secure`. The proxy is asked for what `addressesOf`
 * returns, because a name that the proxy resolved by itself could lead to a private address.
 */
export function proxyConnector(
  proxy: URL,
  addressesOf: AddressesOf,
  secure: buildConnector.connector,
): buildConnector.connector {
  async function tunnelTo(hostname: string, port: string): Promise<Socket> {
    const addresses = isIP(hostname) ? [hostname] : await addressesOf(hostname);
    let refusal = 0;
    for (const address of addresses.slice(0, MOST_ADDRESSES_TRIED)) {
      const { statusCode, socket } = await askProxy(proxy, `${isIPv6(address) ? `[${address}]` : address}:${port}`);
      if (statusCode === 200) return socket;
      socket.on('error', () => {}).destroy();
      refusal = statusCode;
    }
    throw new ProxyError(`The proxy in HTTPS_PROXY answered ${refusal} when asked to connect.`);
  }
  return (options, callback) => {
    tunnelTo(options.hostname, options.port || '443')
      .then((httpSocket) => secure({ ...options, httpSocket }, callback))
      .catch((error) => callback(error, null));
  };
}

function askProxy(proxy: URL, authority: string): Promise<{ statusCode: number; socket: Socket }> {
  const { auth, ...address } = urlToHttpOptions(proxy);
  const headers = {
    host: authority,
    ...(auth && { 'proxy-authorization': `Basic ${Buffer.from(auth).toString('base64')}` }),
  };
  // Left out, the name in the proxy's certificate would be compared with the Host header.
  const servername = isIP(address.hostname ?? '') ? '' : proxy.hostname;
  const options = { ...address, method: 'CONNECT', path: authority, headers, servername, agent: false };
  return new Promise((resolve, reject) => {
    const request = (proxy.protocol === 'https:' ? https : http).request(options);
    const deadline = setTimeout(() => request.destroy(new Error('timeout')), TUNNEL_TIMEOUT_MS);
    request.on('connect', ({ statusCode = 0 }, socket) => {
      clearTimeout(deadline);
      resolve({ statusCode, socket });
    });
    request.on('error', (error) => {
      clearTimeout(deadline);
      reject(new ProxyError(`The proxy in HTTPS_PROXY could not be reached (${errnoOf(error) ?? 'no answer'}).`));
    });
    request.end();
  });
}
