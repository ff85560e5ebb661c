import { grouped } from '../../../domain/text.js';

const MB = 2 ** 20;

/** Each is far above what real suites write. docs/formats.md states them. */
export const LIMITS = {
  /** A streamed file, or all that an archive unpacks to. */
  bytes: 2048 * MB,
  /** JSON, and a zip inside an archive, are held whole. JSON then takes about three times its size in memory. */
  wholeBytes: 100 * MB,
  /** One XML attribute or comment, or one line of a line-based format. */
  tokenLength: 16 * MB,
  depth: 256,
  /** Failures, attempts or properties under one XML element. */
  children: 100_000,
  branchesInLine: 10_000,
  tests: 1_000_000,
  archiveEntries: 100_000,
  /** CI services zip what they are given, which may be a .tar.gz: three layers. */
  archiveDepth: 3,
  /** Deflate peaks near 1,000 to 1 on constant bytes; real reports stay under 100. */
  packingRatio: 500,
  /** Below this size any ratio is harmless. */
  packingGrace: 64 * MB,
} as const;

export function megabytes(bytes: number): string {
  return `${grouped(Math.round(bytes / MB))} MB`;
}
