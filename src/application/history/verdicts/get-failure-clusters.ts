import * as z from 'zod';
import type { ClusterKind } from '../../../domain/analysis/findings.js';
import { plural } from '../../../domain/text.js';
import { common } from '../../arguments.js';
import { table, toned, type Tone } from '../../doc.js';
import { defineOperation } from '../../operation.js';
import { HISTORY_READER } from '../history-reader.js';
import { ANALYST } from './analyst.js';
import { suiteNamer } from './presenting.js';

const TONES: Record<ClusterKind, Tone> = { defect: 'bad', outage: 'warn', intermittent: 'info', 'one-off': 'muted' };

export const getFailureClusters = defineOperation({
  tool: 'get_failure_clusters',
  command: 'clusters',
  toolset: 'history',
  title: 'Group failures by cause',
  description:
    'Groups the failures of recent runs by cause: defect, outage, intermittent or one-off, with tests and builds.',
  effect: 'read',
  input: () => z.strictObject({ run: common.run, suite: common.suite, branch: common.branch, last_n: common.last_n }),
  example: 'clusters --window 14',
  needs: { reader: HISTORY_READER, analyst: ANALYST },
  list: 'clusters',

  async run(input, { reader, analyst }, call) {
    await reader.refresh(call, { foresee: analyst.foresee });
    const clusters = await analyst.clusters(input);
    const suiteOf = suiteNamer(clusters);
    const failures = clusters.reduce((sum, cluster) => sum + cluster.failures, 0);
    const tally = Object.keys(TONES).flatMap((kind) => {
      const count = clusters.filter((cluster) => cluster.kind === kind).length;
      return count === 0 ? [] : plural(count, kind, kind === 'intermittent' ? kind : undefined);
    });
    return {
      summary:
        clusters.length === 0
          ? 'No test failed in these runs.'
          : `${plural(failures, 'failure')} from ${plural(clusters.length, 'cause')}: ${tally.join(', ')}.`,
      count: clusters.length,
      clusters: clusters.map(({ id, suite, kind, title, open, failures, tests, builds, lastSeen, evidence }) => ({
        id,
        suite: suiteOf(suite),
        kind,
        title,
        open,
        failures,
        testCount: tests.length,
        tests,
        buildCount: builds.length,
        builds,
        lastBuild: lastSeen.build,
        evidence,
      })),
    };
  },

  render: ({ clusters }) => [
    table(
      ['Kind', 'Error', 'Tests', 'Builds', 'Last in', 'Cause'],
      clusters.map((cluster) => [
        toned(TONES[cluster.kind], cluster.kind),
        cluster.suite ? `${cluster.suite}: ${cluster.title}` : cluster.title,
        String(cluster.testCount),
        String(cluster.buildCount),
        cluster.open ? `${cluster.lastBuild} (open)` : cluster.lastBuild,
        toned('muted', cluster.id),
      ]),
    ),
  ],
});
