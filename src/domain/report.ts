import type { TestCase, TestError } from './test-case.js';

/** Something wrong with a run that no single test accounts for. Any problem keeps the run from reading `passed`. */
export interface Problem {
  /** `failed` is a failure outside any test; `damaged` is a report that is unreadable, cut short or missing. */
  readonly kind: 'failed' | 'damaged' | 'crashed' | 'timed-out' | 'cancelled';
  /** One sentence for the user. */
  readonly message: string;
  readonly file?: string;
  readonly error?: TestError;
}

export interface Shard {
  /** From 1. */
  readonly index: number;
  readonly total: number;
}

export interface RunMetadata {
  readonly suite?: string;
  readonly build?: string;
  readonly commit?: string;
  readonly branch?: string;
  readonly environment?: string;
  /** Epoch milliseconds. */
  readonly startedAt?: number;
  readonly url?: string;
  readonly shard?: Shard;
}

/** What one report file, or one Allure results folder, holds. */
export interface Report {
  readonly file: string;
  readonly format: string;
  readonly cases: readonly TestCase[];
  readonly problems: readonly Problem[];
  readonly metadata: RunMetadata;
  /** A well-formed file of another kind, such as a pom.xml: harmless when merely found beside reports. */
  readonly foreign?: boolean;
}

/** The tests of all the reports, in order. `flatMap` takes ten times as long. */
export function casesOf(reports: readonly Pick<Report, 'cases'>[]): readonly TestCase[] {
  const filled = reports.filter(({ cases }) => cases.length > 0);
  if (filled.length === 1) return filled[0]!.cases;
  const all: TestCase[] = [];
  for (const { cases } of filled) for (const each of cases) all.push(each);
  return all;
}
