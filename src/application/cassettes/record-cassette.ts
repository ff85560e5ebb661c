import { resolve, sep } from 'node:path';
import * as z from 'zod';
import { CASSETTE_EXTENSION, findCassette, type Cassette, type Exchange } from '../../domain/cassettes/cassette.js';
import { maskExchanges } from '../../domain/cassettes/masking.js';
import { endingText, succeeded } from '../../domain/ending.js';
import { messageOf, WhyredError } from '../../domain/errors.js';
import type { Suite } from '../../domain/suite.js';
import { clip, firstLine, plural, someOf, tail } from '../../domain/text.js';
import { CASSETTE_LIBRARY, type CassetteLibrary } from '../../ports/cassette-library.js';
import { TURNS } from '../../ports/turns.js';
import { MASK, WORKSPACE } from '../../ports/workspace.js';
import { defineOperation } from '../operation.js';
import { SUITE_SERVICE, type SuiteRun, type SuiteService } from '../suites/running/suite-service.js';

const RECORDING_PROFILE = 'record';
/** The suite may build a path from the name, so it cannot climb, be absolute or look like an option. */
const PLAIN_NAME = /^(?!-)(?:(?!\.)[^/\\:*?"<>|$`\p{Cc}]+(?:\/(?!$)|$))+$/u;

/** The only suite that has a recording profile, else the only one whose folder holds the file. */
async function suiteFor(suites: SuiteService, file = ''): Promise<Suite> {
  const all = await suites.list();
  const candidates = [
    all.filter(({ profiles }) => profiles?.[RECORDING_PROFILE]),
    all.filter(({ cwd }) => file.startsWith(cwd + sep)),
  ];
  return candidates.find(({ length }) => length === 1)?.[0] ?? suites.select();
}

/** A suite that only records may write no report, so its exit code and failures decide, and not its outcome. */
function faultOf({ ending, record, output }: SuiteRun): string | undefined {
  const failed = record.results.find(({ status }) => status === 'failed');
  if (failed) return `${clip(failed.id, 200)} failed: ${clip(firstLine(failed.error?.message ?? ''), 400)}`;
  return succeeded(ending) ? undefined : `The suite ${endingText(ending)}. ${tail(output.trim(), 600)}`;
}

async function checked(library: CassetteLibrary, written: Cassette | undefined): Promise<readonly Exchange[]> {
  if (!written) throw new Error('The suite passed but did not write it.');
  const exchanges = await library.read(written);
  if (exchanges.length === 0) throw new Error('The new recording holds no exchange.');
  return exchanges;
}

export const recordCassette = defineOperation({
  tool: 'record_cassette',
  command: 'record',
  toolset: 'checkout',
  title: 'Record an HTTP cassette',
  description:
    'Run a suite in its recording mode, against real services, to renew one cassette. Keeps the old file if that fails.',
  effect: 'edit',
  destructive: true,
  input: () =>
    z.strictObject({
      name: z
        .string()
        .max(300)
        .regex(PLAIN_NAME, 'Give a plain name such as checkout or api/login')
        .describe("The cassette's name, old or new"),
      profile: z.string().min(1).optional().describe('A profile of the suite, such as staging'),
      suite: z.string().min(1).optional().describe('Default: the one with a "record" profile, or that holds the file'),
      filter: z.string().min(1).optional().describe('Run only tests whose names contain this'),
    }),
  positionals: ['name'],
  example: 'record checkout --profile staging --enable-writes',
  needs: { library: CASSETTE_LIBRARY, suites: SUITE_SERVICE, inTurn: TURNS, workspace: WORKSPACE, mask: MASK },
  run: ({ name, profile, suite: suiteName, filter }, { library, suites, inTurn, workspace, mask }, call) =>
    inTurn('the cassettes', call, async () => {
      const before = await library.list();
      const old = findCassette(before, name);
      const suite = await (suiteName
        ? suites.select(suiteName)
        : suiteFor(suites, old && resolve(workspace.root, old.path)));
      const mode = profile === RECORDING_PROFILE ? undefined : suite.profiles?.[RECORDING_PROFILE];
      const own = { WHYRED_RECORD: '1', WHYRED_CASSETTE: (old?.name ?? name).replace(CASSETTE_EXTENSION, '') };
      const env = { ...own, ...mode?.env, ...(profile && suite.profiles?.[profile]?.env) };
      const others = new Set(before.filter((cassette) => cassette !== old).map(({ path }) => path));

      // A recording mode may rewrite every cassette, so all are backed up.
      const backup = await library.backUp();
      let added: readonly Cassette[];
      let written: Cassette | undefined;
      let exchanges: readonly Exchange[];
      try {
        // VCR libraries record what is missing, and append to what is not.
        if (old) await library.remove(old);
        const run = await suites.run(suite, { profile, filter, env, args: mode?.args, save: false }, call);
        added = (await library.list()).filter(({ path }) => !others.has(path));
        written = findCassette(added, old?.path ?? name);
        const fault = faultOf(run);
        if (fault) throw new Error(fault);
        exchanges = await checked(library, written);
      } catch (error) {
        try {
          if (written && !old) await library.remove(written);
        } finally {
          await backup.restore();
        }
        throw new WhyredError(
          'input',
          `"${name}" was not recorded${old ? ', and the old file is kept' : ''}. ${messageOf(error)}`,
          (error as Partial<WhyredError>).remedy ??
            `To record, suite "${suite.name}" must act on WHYRED_RECORD=1, on the missing file, or on its "record" profile.`,
        );
      }

      const restored = await backup.restore(written);
      const extra = added.filter((cassette) => cassette !== written).map(({ path }) => path);
      if (restored.length > 0) call.note(`The suite also rewrote ${someOf(restored, 5)}, which whyred put back.`);
      if (extra.length > 0) call.note(`The suite also created ${someOf(extra, 5)}.`);
      if (maskExchanges(exchanges, mask, () => 0).holdsCredentials) {
        call.note('The file holds values under names of credentials. Check it before you commit it.');
      }
      const { path, bytes } = written!;
      const summary = `Recorded ${plural(exchanges.length, 'exchange')} to ${path}.`;
      return {
        summary,
        name: written!.name,
        path,
        bytes,
        exchanges: exchanges.length,
        replaced: old !== undefined,
        suite: suite.name,
      };
    }),
  tone: () => 'good',
  render: () => [],
});
