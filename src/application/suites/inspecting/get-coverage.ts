import { isAbsolute } from 'node:path';
import * as z from 'zod';
import { leastCovered, METRICS, type CoverageCounts, type FileCoverage } from '../../../domain/coverage.js';
import { WhyredError } from '../../../domain/errors.js';
import { refOf, runLabel, type CoverageCount, type RunRef } from '../../../domain/run.js';
import { grouped, percent, plural, someOf } from '../../../domain/text.js';
import { COVERAGE_READER } from '../../../ports/coverage-reader.js';
import { WORKSPACE } from '../../../ports/workspace.js';
import { common } from '../../arguments.js';
import { fields, heading, table } from '../../doc.js';
import { HISTORY_READER } from '../../history/history-reader.js';
import { defineOperation } from '../../operation.js';

interface CoverageResult extends CoverageCounts {
  readonly summary: string;
  readonly report?: string;
  readonly format?: string;
  readonly writtenAt?: string;
  readonly run?: RunRef;
  readonly fileCount?: number;
  readonly leastCovered: readonly FileCoverage[];
}

export const getCoverage = defineOperation({
  tool: 'get_coverage',
  command: 'coverage',
  toolset: 'suites',
  title: 'Read coverage',
  description: 'Coverage totals and least covered files, from Istanbul JSON, LCOV, Cobertura or JaCoCo.',
  effect: 'read',
  input: () =>
    z.strictObject({
      projectPath: z.string().min(1).optional().describe('Folder to search'),
      coverageFile: z.string().min(1).optional().describe('Report to read'),
      run: common.run.describe('Give the totals kept with this run'),
    }),
  positionals: ['projectPath'],
  example: 'coverage coverage/lcov.info',
  needs: { coverage: COVERAGE_READER, history: HISTORY_READER, workspace: WORKSPACE },
  list: 'leastCovered',
  async run(
    { projectPath, coverageFile, run: named },
    { coverage, history, workspace },
    call,
  ): Promise<CoverageResult> {
    if (named !== undefined) {
      if (projectPath ?? coverageFile)
        throw new WhyredError('input', 'Both a run and a path were given.', 'Give one of them.');
      await history.refresh(call);
      const runs = await history.selectRuns({ run: named });
      const run = runs.find((each) => each.coverage);
      if (!run) {
        throw new WhyredError(
          'input',
          `No coverage is kept with ${runLabel(runs[0]!)}.`,
          `It is kept when a suite started by ${call.nameOf('run_tests')} writes a coverage report.`,
        );
      }
      return {
        summary: `${sentence(run.coverage!)} in ${runLabel(run)}.`,
        ...run.coverage,
        run: refOf(run),
        leastCovered: [],
      };
    }

    const inProject = projectPath && coverageFile && !isAbsolute(coverageFile);
    const location = inProject ? `${projectPath}/${coverageFile}` : (coverageFile ?? projectPath);
    const [latest, ...others] = await coverage.find(location ? call.resolvePath(location) : workspace.root);
    if (!latest) {
      throw new WhyredError(
        'input',
        `There is no coverage report at ${location ?? workspace.root}.`,
        'Run the tests with coverage on (jest --coverage, pytest --cov --cov-report=xml, mvn jacoco:report), or name the file.',
      );
    }
    const report = workspace.display(latest.path);
    if (others.length > 0) {
      call.note(
        `This is the latest report. There is also ${someOf(
          others.map(({ path }) => workspace.display(path)),
          5,
        )}.`,
      );
    }
    const { format, totals, files } = await coverage.read(latest.path, call.signal);
    return {
      summary: `${sentence(totals)} in ${plural(files.length, 'file')}.`,
      ...totals,
      report,
      format,
      writtenAt: new Date(latest.modifiedAt).toISOString(),
      fileCount: files.length,
      leastCovered: leastCovered(files).map(({ file, lines, branches, uncoveredLines }) => ({
        file: isAbsolute(file) ? workspace.display(file) : file,
        lines,
        branches,
        uncoveredLines,
      })),
    };
  },
  render: (result) => [
    fields({
      ...Object.fromEntries(
        METRICS.map((metric) => [metric[0]!.toUpperCase() + metric.slice(1), share(result[metric])]),
      ),
      Report: result.report && `${result.report} (${result.format}, written ${result.writtenAt})`,
    }),
    heading('Least covered'),
    table(
      ['File', 'Lines', 'Branches', 'Not covered'],
      result.leastCovered.map((each) => [
        each.file,
        share(each.lines) ?? '',
        share(each.branches) ?? '',
        each.uncoveredLines ?? '',
      ]),
    ),
  ],
});

function sentence({ lines }: CoverageCounts): string {
  return `Line coverage is ${share(lines) ?? 'unknown'}`;
}

function share(count: CoverageCount | undefined): string | undefined {
  if (!count?.total) return undefined;
  return `${percent(count.covered / count.total, 1)} (${grouped(count.covered)} of ${grouped(count.total)})`;
}
