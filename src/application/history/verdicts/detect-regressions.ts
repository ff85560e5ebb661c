import * as z from 'zod';
import { runLabel, type TestRun } from '../../../domain/run.js';
import { percent, plural, shortCommit } from '../../../domain/text.js';
import { BUG_LEDGER } from '../../../ports/bug-ledger.js';
import { common } from '../../arguments.js';
import { fields, heading, list, toned } from '../../doc.js';
import { defineOperation, type Call } from '../../operation.js';
import { HISTORY_READER } from '../history-reader.js';
import { ANALYST } from './analyst.js';
import { briefRef, bugFinder, bugLine, namesOf, rangeOf, suiteNamer } from './presenting.js';

const COMMITS_SHOWN = 5;

export const detectRegressions = defineOperation({
  tool: 'detect_regressions',
  command: 'regressions',
  toolset: 'history',
  title: 'List open regressions',
  description:
    'Lists open regressions on the default branch, one incident per onset and cause, with first bad and last good build and the suspect commits.',
  effect: 'read',
  input: () => z.strictObject({ suite: common.suite, branch: common.branch, last_n: common.last_n }),
  example: 'regressions',
  needs: { reader: HISTORY_READER, analyst: ANALYST, ledger: BUG_LEDGER },
  list: 'incidents',

  async run(input, { reader, analyst, ledger }, call) {
    await reader.refresh(call, { foresee: analyst.foresee });
    const incidents = await analyst.incidents(input);
    const red = (await reader.selectRuns(input)).filter(({ outcome }) => outcome !== 'passed');
    const bugOf = await bugFinder(ledger);
    const suiteOf = suiteNamer(incidents);
    const broken = incidents.reduce((sum, { tests }) => sum + tests.length, 0);
    return {
      summary:
        incidents.length > 0
          ? `${plural(incidents.length, 'open regression')}, breaking ${plural(broken, 'test')}.`
          : `No open regression is established on ${input.branch ?? 'the default branch'}.${caveat(red[0], call)}`,
      count: incidents.length,
      redRuns: red.length,
      incidents: incidents.map((incident) => ({
        id: incident.id,
        suite: suiteOf(incident.suite),
        environment: incident.firstBad.environment,
        title: incident.title,
        confidence: incident.confidence,
        testCount: incident.tests.length,
        tests: incident.tests,
        firstBad: briefRef(incident.firstBad),
        lastGood: incident.lastGood && briefRef(incident.lastGood),
        failedRuns: incident.failedRuns,
        evidence: incident.evidence,
        commitCount: incident.commits?.length,
        commits: incident.commits,
        bug: bugOf(incident.fingerprints),
      })),
    };
  },

  render: ({ incidents }) =>
    incidents.flatMap((incident) => [
      heading(incident.title, toned('muted', ` (${percent(incident.confidence)})`)),
      fields({
        Suite: incident.suite,
        Environment: incident.environment,
        [incident.testCount > 1 ? `${incident.testCount} tests` : 'Test']: namesOf(incident.tests, incident.testCount),
        Range: `${rangeOf(incident.lastGood, incident.firstBad)}; failed ${plural(incident.failedRuns, 'run')}`,
        Bug: incident.bug && bugLine(incident.bug),
        Cause: toned('muted', incident.id),
        Commits: incident.commitCount ? `${incident.commitCount} in that range, the likeliest first` : undefined,
      }),
      list(
        (incident.commits ?? [])
          .slice(0, COMMITS_SHOWN)
          .map(({ sha, subject, author, touches }) => [
            `${shortCommit(sha)} ${subject} (${author})`,
            toned('warn', touches.length > 0 ? ` touches ${touches.join(', ')}` : ''),
          ]),
      ),
    ]),

  tone: ({ count, redRuns }) => (count > 0 ? 'bad' : redRuns > 0 ? 'warn' : 'good'),
});

function caveat(red: TestRun | undefined, call: Call): string {
  if (!red) return '';
  const where = `${runLabel(red)} of ${red.suite}${red.branch ? ` on ${red.branch}` : ''}`;
  return ` But ${where} did not pass (${red.outcome}): see ${call.nameOf('triage')}.`;
}
