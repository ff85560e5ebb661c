import * as z from 'zod';
import { WhyredError } from '../../../domain/errors.js';
import type { Shard } from '../../../domain/report.js';
import { plural } from '../../../domain/text.js';
import { defineOperation } from '../../operation.js';
import { INTAKE } from './intake.js';
import { renderTaken, takenRuns } from './taken-runs.js';

const fact = (description: string): z.ZodOptional<z.ZodString> =>
  z.string().trim().min(1).optional().describe(description);

export const importReports = defineOperation({
  command: 'import',
  toolset: 'history',
  title: 'Import reports',
  description:
    'Add test reports to the history. In CI, the build, commit, branch and shard come from its variables. Importing the same reports again changes nothing.',
  effect: 'save',
  input: () =>
    z.strictObject({
      paths: z
        .array(z.string().min(1))
        .optional()
        .describe('Report files, folders or globs. Default: the configured ones'),
      build: fact('The build that all these reports belong to'),
      commit: fact('The commit that was tested'),
      branch: fact('The branch that was tested'),
      environment: fact('Where the tests ran, such as staging'),
      suite: fact('The suite whose history they join'),
      shard: fact('Which part of the build they are, such as 2/4'),
    }),
  positionals: ['paths'],
  example: 'import reports/ --build 1042 --commit 3fa9c1d --shard 2/4',
  needs: { intake: INTAKE },
  list: 'runs',
  async run({ paths = [], shard, commit, ...facts }, { intake }, call) {
    const given = {
      ...facts,
      commit: commit && /^[\da-f]{7,}$/i.test(commit) ? commit.toLowerCase() : commit,
      shard: shard === undefined ? undefined : parseShard(shard),
    };
    const { files, taken } = await intake.import(
      { locations: paths.map((path) => call.resolvePath(path)), given },
      call,
    );
    return takenRuns(taken, `from ${plural(files, 'report file')}`);
  },
  render: renderTaken,
});

function parseShard(text: string): Shard {
  const [index = 0, total = 0] = /^(\d{1,4}) ?(?:\/|of) ?(\d{1,4})$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= total) return { index, total };
  throw new WhyredError('input', `"${text}" is not a shard.`, 'Write it as 2/4, counting from 1.');
}
