import { WhyredError } from '../errors.js';
import { clip, someOf } from '../text.js';

export interface Cassette {
  /** Its path in its cassette folder without the extension, or `path` where two would share that. */
  readonly name: string;
  /** Relative to the workspace when inside it. */
  readonly path: string;
  readonly format: 'har' | 'vcr';
  readonly bytes: number;
  /** Epoch milliseconds: the time in the file, since a checkout resets the file's own, else the file's own. */
  readonly recordedAt: number;
}

export interface Message {
  readonly headers: readonly (readonly [name: string, value: string])[];
  /** Absent when the body is empty, binary or kept in another file. */
  readonly body?: string;
  readonly bytes: number;
}

export interface Exchange {
  readonly method: string;
  readonly url: string;
  /** Absent when no response came. */
  readonly status?: number;
  readonly request: Message;
  readonly response: Message;
}

export const CASSETTE_EXTENSION = /\.(?:har|ya?ml|json)$/i;

/** By name or by the end of its path, with or without the extension. Only listed cassettes can be reached. */
export function findCassette(cassettes: readonly Cassette[], given: string): Cassette | undefined {
  const wanted = given.replaceAll('\\', '/').replace(/^\.\//, '');
  const endsWith = (path: string, end: string): boolean =>
    [path, path.replace(CASSETTE_EXTENSION, '')].some((spelling) => `/${spelling}`.endsWith(`/${end}`));
  const matches = [
    cassettes.filter(({ name, path }) => name === wanted || path === wanted),
    cassettes
      .filter(({ name }) => name === wanted.replace(CASSETTE_EXTENSION, ''))
      .filter(({ path }) => endsWith(path, wanted)),
    cassettes.filter(({ path }) => endsWith(path, wanted)),
    cassettes.filter(({ path }) => endsWith(path.toLowerCase(), wanted.toLowerCase())),
  ].find(({ length }) => length > 0);
  if (!matches?.[1]) return matches?.[0];
  const paths = someOf(matches.map(({ path }) => path));
  throw new WhyredError('input', `Several cassettes match "${clip(given, 200)}".`, `Name one of ${paths}.`);
}
