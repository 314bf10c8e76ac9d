import { Resolver } from 'node:dns/promises';
import { isIP, type LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';
import { EarshotError } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';

/** A URL that a user gave, after the checks that need no connection. */
export interface Target {
  href: string;
  origin: string;
  path: string;
  /** Exempt from the https and public-address rules. */
  trusted: boolean;
}

const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR('2000::/3');

/** Anything that embeds another address (mapped, NAT64, 6to4, Teredo) is refused along with the private ranges. */
export function isPublicAddress(address: string): boolean {
  if (!isIP(address) || !ipaddr.isValid(address)) return false;
  const parsed = ipaddr.parse(address);
  return parsed.range() === 'unicast' && (parsed instanceof ipaddr.IPv4 || parsed.match(GLOBAL_IPV6));
}

export function toTarget(given: string, trustedOrigins: readonly string[]): Target {
  const refuse = (problem: string): never => {
    throw new EarshotError('invalid_argument', `The callback URL ${problem}.`);
  };
  if (given.length > LIMITS.callbackUrlChars) refuse(`is over the limit of ${LIMITS.callbackUrlChars} characters`);
  if (!URL.canParse(given)) refuse('is not a URL. Give one like https://agent.example/hook');
  const url = new URL(given);
  if (url.username || url.password)
    refuse('must not hold a user name or password: the signature authenticates each request');

  const trusted = url.protocol.startsWith('http') && trustedOrigins.includes(url.origin);
  if (!trusted) {
    const mend = 'For a local receiver, add its origin to EARSHOT_TRUSTED_CALLBACK_ORIGINS, which guests cannot use';
    if (url.protocol !== 'https:') refuse(`must be https. ${mend}`);
    // The URL parser has already turned every spelling of an address into the plain one.
    const host = url.hostname.replace(/^\[|\]$/g, '');
    if (isIP(host) ? !isPublicAddress(host) : /(^|\.)localhost\.?$/.test(host))
      refuse(`must be at a public address. ${mend}`);
  }
  const path = url.pathname + url.search;
  return { href: url.origin + path, origin: url.origin, path, trusted };
}

type NameResolver = Pick<Resolver, 'resolve4' | 'resolve6'>;
export type AddressesOf = (hostname: string) => Promise<string[]>;

/** A resolver reads the system's name servers only when it is made. */
const RESOLVER_LIFE_MS = 1000;

/**
 * Resolves a name afresh on each call, and returns only addresses that it has checked. c-ares does it off the thread
 * pool, where a slow name would hold up every other.
 */
export function publicAddresses(
  newResolver: () => NameResolver = () => new Resolver({ timeout: 1000, tries: 2 }),
): AddressesOf {
  let current: { resolver: NameResolver; madeAt: number } | undefined;
  return async (hostname) => {
    if (!current || performance.now() - current.madeAt > RESOLVER_LIFE_MS)
      current = { resolver: newResolver(), madeAt: performance.now() };
    const { resolver } = current;
    const [v4, v6] = await Promise.all([
      resolver.resolve4(hostname).catch(() => []),
      resolver.resolve6(hostname).catch(() => []),
    ]);
    const addresses = [...v4, ...v6].filter(isPublicAddress);
    // DNS64 may wrap a private IPv4 address in a public IPv6 prefix, so one such address spoils the name.
    if (addresses.length === 0 || !v4.every(isPublicAddress)) throw new Error('The name has no public address.');
    return addresses;
  };
}

/** Makes a socket connect only to what `addressesOf` returns. */
export function toLookup(addressesOf: AddressesOf): LookupFunction {
  return (hostname, options, callback) => {
    addressesOf(hostname).then(
      (addresses) => {
        const found = addresses.map((address) => ({ address, family: isIP(address) }));
        if (options.all) callback(null, found);
        else callback(null, found[0]?.address ?? '', found[0]?.family);
      },
      (error) => callback(error, []),
    );
  };
}
