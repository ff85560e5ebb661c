import { HttpError, type Request, type Service } from './http.js';

export function isLoopback({ hostname }: Pick<URL, 'hostname'>): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

function isSafe(url: URL): boolean {
  return url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url));
}

/** Messages leave the value out, since a mistyped address may hold a credential. */
export function baseOf({ baseUrl, addressVariable }: Service): URL {
  const remedy = `Set ${addressVariable} to an address that starts with https://.`;
  const base = URL.parse(baseUrl.trim());
  if (!base?.host) throw new HttpError('config', `${addressVariable} is not a web address.`, remedy);
  if (!isSafe(base)) throw new HttpError('config', `${addressVariable} must use HTTPS, loopback aside.`, remedy);
  if (base.username || base.password) {
    throw new HttpError('config', `${addressVariable} must not hold a user name or password.`, 'Remove them from it.');
  }
  return base;
}

export function addressOf(service: Service, { path = '', query = {} }: Request): URL {
  const base = baseOf(service);
  const whole = /^https?:/i.test(path) ? path : `${base.origin}${base.pathname.replace(/\/$/, '')}${path}`;
  const url = path === '' ? base : URL.parse(whole);
  if (url?.origin !== base.origin) {
    throw new HttpError(
      'upstream',
      `${service.name} pointed to ${url?.origin ?? 'a malformed address'}, where its credentials must not go.`,
      `Check that ${service.addressVariable} is the address that the service gives for itself.`,
    );
  }
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values ?? []].flat()) url.searchParams.append(name, String(value));
  }
  return url;
}

/** A remote service may not send whyred to plain HTTP, or to a port of this machine. */
export function redirectTarget(from: URL, location: string): URL | undefined {
  const target = URL.parse(location, from.href);
  return target && isSafe(target) && (isLoopback(from) || !isLoopback(target)) ? target : undefined;
}

export function nextLink(header: string | undefined, from: URL): string | undefined {
  const target = /<([^<>]+)>[^,<]*?;\s*rel="?next\b/.exec(header ?? '')?.[1];
  return target && URL.parse(target, from.href)?.href;
}
