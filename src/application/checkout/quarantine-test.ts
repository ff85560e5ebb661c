import * as z from 'zod';
import { fingerprint, headline } from '../../domain/analysis/signature.js';
import { WhyredError } from '../../domain/errors.js';
import {
  covers,
  dayOf,
  DEFAULT_PASSES_TO_RELEASE,
  knowsError,
  parseDay,
  type QuarantineEntry,
} from '../../domain/quarantine.js';
import { plural, someOf } from '../../domain/text.js';
import { HISTORY_STORE } from '../../ports/history-store.js';
import { QUARANTINE_STORE } from '../../ports/quarantine-store.js';
import type { Resolved } from '../../ports/token.js';
import { MASK } from '../../ports/workspace.js';
import { common } from '../arguments.js';
import { table, toned } from '../doc.js';
import { HISTORY_READER } from '../history/history-reader.js';
import { findTest } from '../history/runs/find-test.js';
import { ANALYST } from '../history/verdicts/analyst.js';
import { defineOperation, type Call } from '../operation.js';
import { standingsOf } from './standings.js';

const DEFAULT_DAYS = 30;
const DAY_MS = 86_400_000;
const TONES = { held: 'warn', releasable: 'good', expired: 'bad' } as const;

const input = z.strictObject({
  testName: common.testName.optional().describe("A test's id, or part of its name; leave out to review the list"),
  suite: common.suite,
  reason: z.string().trim().min(1).optional().describe('Why; required for a new entry'),
  owner: z.string().trim().min(1).optional().describe('Who will fix it; required for a new entry'),
  expires: z.string().optional().describe(`Its last day, YYYY-MM-DD (default: in ${DEFAULT_DAYS} days)`),
  release: z.boolean().optional().describe('Take the test out of quarantine'),
});
const needs = {
  reader: HISTORY_READER,
  store: HISTORY_STORE,
  analyst: ANALYST,
  quarantine: QUARANTINE_STORE,
  mask: MASK,
};
type Input = z.output<typeof input> & { testName: string };
type Deps = Resolved<typeof needs>;

function lastDay(expires: string | undefined): string {
  const day = expires === undefined ? dayOf(Date.now() + DEFAULT_DAYS * DAY_MS) : parseDay(expires);
  if (!day) throw new WhyredError('input', `"${expires}" is not one certain date.`, 'Write it as YYYY-MM-DD.');
  if (day < dayOf(Date.now())) throw new WhyredError('input', `${day} is in the past.`, 'Give today or a later day.');
  return day;
}

async function release({ testName, suite }: Input, { quarantine }: Deps): Promise<string> {
  const entries = (await quarantine.read()).filter((entry) => suite === undefined || (entry.suite ?? suite) === suite);
  const exact = entries.filter(({ id }) => id === testName);
  const matches =
    exact.length > 0 ? exact : entries.filter(({ id }) => id.toLowerCase().includes(testName.toLowerCase()));
  const [match] = matches;
  if (!match || matches.length > 1) {
    const listed = (match ? matches : entries).map(({ id }) => id);
    throw new WhyredError(
      'input',
      `"${testName}" matches ${plural(matches.length, 'quarantined test')}.`,
      `Give one of: ${someOf(listed) || '(the list is empty)'}.`,
    );
  }
  await quarantine.update((stored) => stored.filter((entry) => entry.id !== match.id || entry.suite !== match.suite));
  return `Released ${match.id}. Commit ${quarantine.location}.`;
}

async function hold({ testName, suite, reason, owner, expires }: Input, deps: Deps, call: Call): Promise<string> {
  const {
    run,
    result: { id, error },
  } = await findTest(deps, { suite }, testName);
  const flake = (await deps.analyst.flaky({ suite: run.suite })).find((test) => test.id === id);
  // A flake is excused only for its flakes: a new error on it may be a regression.
  const seen = flake
    ? flake.fingerprints.map((known, i) => ({ fingerprint: known, message: i === 0 ? flake.message : undefined }))
    : error
      ? [{ fingerprint: fingerprint(id, error), message: headline(error) }]
      : [];
  let entry!: QuarantineEntry;

  await deps.quarantine.update((stored) => {
    const old = stored.find((candidate) => covers(candidate, run.suite, id));
    if (!old && seen.length === 0)
      throw new WhyredError(
        'input',
        `${id} has not failed in the recorded runs.`,
        'Quarantine it once a failure is recorded: only known errors are excused.',
      );
    if (!old && !(reason && owner))
      throw new WhyredError('input', 'A new quarantine entry needs a reason and an owner.', 'Give both.');
    const known = old?.knownErrors ?? [];
    entry = {
      ...old,
      id,
      suite: old ? old.suite : run.suite,
      reason: deps.mask(reason ?? old!.reason),
      owner: owner ?? old!.owner,
      expires: lastDay(expires),
      knownErrors: [...known, ...seen.filter((way) => !known.some((other) => other.fingerprint === way.fingerprint))],
      passesToRelease: flake?.passesToConfirmFix ?? old?.passesToRelease ?? DEFAULT_PASSES_TO_RELEASE,
    };
    return [...stored.filter((candidate) => candidate !== old), entry];
  });

  if (!flake)
    call.note(
      `The history does not show this test to be flaky; ${call.nameOf('rerun_failures')} would tell. Quarantine may hide a real defect.`,
    );
  if (error && !knowsError(entry, error))
    call.note(`Its latest error is not one of its flakes, and still fails the gate: ${headline(error)}`);
  return `Quarantined ${id} until ${entry.expires}, for ${plural(entry.knownErrors.length, 'known error')}. Commit ${deps.quarantine.location}.`;
}

export const quarantineTest = defineOperation({
  tool: 'quarantine_test',
  command: 'quarantine',
  toolset: 'checkout',
  title: 'Quarantine or release a test',
  description:
    "Let a test's known failures pass the gate until a date, in a file to review and commit. Also renews, releases, and says which tests have earned release.",
  effect: 'edit',
  input: () => input,
  positionals: ['testName'],
  example: 'quarantine "applies a coupon" --reason "races the price service" --owner checkout-team --enable-writes',
  needs,
  list: 'tests',
  async run({ testName, ...options }, deps, call) {
    if (testName === undefined && (options.release || options.reason || options.owner || options.expires)) {
      throw new WhyredError('input', 'No test was named.', 'Give its id or part of its name.');
    }
    await deps.reader.refresh(call);
    const change = testName && (await (options.release ? release : hold)({ testName, ...options }, deps, call));
    const tests = await standingsOf(await deps.quarantine.read(), deps.reader);
    const count = (wanted: string): number => tests.filter(({ state }) => state === wanted).length;
    const standing = `${plural(tests.length, 'test')} in quarantine: ${count('releasable')} earned release, ${count('expired')} expired.`;
    return { summary: change ? `${change} ${standing}` : standing, file: deps.quarantine.location, tests };
  },
  render: ({ tests }) => [
    table(
      ['Test', 'State', 'Clean passes', 'Expires', 'Owner', 'Reason'],
      tests.map((test) => [
        test.id,
        toned(TONES[test.state], test.state),
        `${test.cleanPasses} of ${test.passesToRelease}`,
        test.expires,
        test.owner,
        test.reason,
      ]),
    ),
  ],
});
