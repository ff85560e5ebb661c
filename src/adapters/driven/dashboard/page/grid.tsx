import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { ranToTheEnd, VERDICT_TITLES, type ReportRun } from '../../../../domain/health/health-report.js';
import { hasError, MARKS, type Mark } from '../../../../domain/health/test-grid.js';
import { runLabel } from '../../../../domain/run.js';
import { causesOf, marksOf, type Group, type Suite, type Test } from './data.js';
import { MARK_WORDS, MarkLabel, RunMark, RunMarkLabel, shapeOf } from './marks.js';
import { Card, count, Nothing, TestLink, useFirst, useWidth } from './parts.js';
import { RunNames } from './run-chart.js';
import type { Filter } from './view.js';

const ROW_HEIGHT = 24;
const CELL = { narrowest: 8, widest: 30 };

const GROUP_TITLES: Readonly<Record<Group, string>> = {
  ...VERDICT_TITLES,
  earlier: 'Failed earlier',
  steady: 'No failures',
};

/** The runs that fit the width, and how wide each is drawn. */
interface Columns {
  readonly from: number;
  readonly runs: readonly ReportRun[];
  readonly cell: number;
}

/** With more runs than fit, the newest show and buttons page through the rest. */
function useColumns(runs: readonly ReportRun[], width: number): [Columns, JSX.Element | false] {
  const [back, setBack] = useState(0);
  const fit = Math.max(1, Math.min(runs.length, Math.floor(width / CELL.narrowest)));
  const skipped = Math.min(back, runs.length - fit);
  const from = runs.length - fit - skipped;
  const pager = width > 0 && fit < runs.length && (
    <div class="pager">
      <button type="button" class="more" aria-disabled={from === 0} onClick={() => setBack(skipped + fit)}>
        ‹ Earlier
      </button>
      Runs {from + 1} to {from + fit} of {runs.length}
      <button
        type="button"
        class="more"
        aria-disabled={skipped === 0}
        onClick={() => setBack(Math.max(0, skipped - fit))}
      >
        Later ›
      </button>
    </div>
  );
  return [{ from, runs: runs.slice(from, from + fit), cell: Math.min(CELL.widest, width / fit) }, pager];
}

function Axis({ columns: { runs, cell } }: { columns: Columns }): JSX.Element {
  return (
    <svg class="axis" width={runs.length * cell} height={30} aria-hidden="true">
      <RunNames runs={runs} xOf={(run) => (run + 0.5) * cell} y={12} width={runs.length * cell} />
      {runs.map((run, i) => !ranToTheEnd(run) && <RunMark kind="incomplete" x={(i + 0.5) * cell} y={22} />)}
    </svg>
  );
}

function Strip({ suite, test, columns }: { suite: Suite; test: Test; columns: Columns }): JSX.Element {
  const { from, runs, cell } = columns;
  const [pointed, point] = useState<number>();
  const marks = marksOf(test).slice(from, from + runs.length);
  const paths = new Map<Mark, string>();
  marks.forEach((mark, i) =>
    paths.set(mark, (paths.get(mark) ?? '') + shapeOf(mark, (i + 0.5) * cell, ROW_HEIGHT / 2, cell, ROW_HEIGHT)),
  );
  const run = runs[pointed ?? -1];
  const cause = run && suite.causes[causesOf(test)[from + pointed!] ?? -1];
  return (
    <div class="strip">
      <svg
        width={runs.length * cell}
        height={ROW_HEIGHT}
        role="img"
        aria-label={`Failed in ${marks.filter(hasError).length} of ${marks.length} runs. Last: ${MARK_WORDS[marks.at(-1)!]}.`}
        onPointerLeave={() => point(undefined)}
        onPointerMove={({ clientX, currentTarget }) =>
          point(Math.floor((clientX - currentTarget.getBoundingClientRect().left) / cell))
        }
      >
        {run && <rect class="pointed" x={pointed! * cell} width={cell} height={ROW_HEIGHT} />}
        {[...paths].map(([mark, path]) => path && <path class={`mark ${mark}`} d={path} />)}
      </svg>
      {run && (
        <div class="tip" style={{ '--at': `${(pointed! + 0.5) * cell}px` }}>
          <MarkLabel mark={marks[pointed!]!} /> <span>{[runLabel(run), run.branch].filter(Boolean).join(' on ')}</span>
          {cause && <p>{cause.title}</p>}
        </div>
      )}
    </div>
  );
}

interface RowsProps {
  suite: Suite;
  group: Group;
  tests: readonly Test[];
  columns: Columns;
  first: number;
}

function Rows({ suite, group, tests, columns, first }: RowsProps): JSX.Element {
  const [shown, more] = useFirst(tests, first);
  return (
    <div class="grid-group">
      <div class="group-head">
        <h4>
          {GROUP_TITLES[group]} <span class="count">{count(tests.length)}</span>
        </h4>
        {more}
      </div>
      {shown.map((test) => (
        <div class="grid-row" key={test.id}>
          <TestLink suite={suite.name} id={test.id} />
          <Strip suite={suite} test={test} columns={columns} />
        </div>
      ))}
    </div>
  );
}

function SuiteGrid({
  suite,
  tests,
  filtered,
}: {
  suite: Suite;
  tests: readonly Test[];
  filtered: boolean;
}): JSX.Element {
  const [ref, width] = useWidth();
  const [columns, pager] = useColumns(suite.runs, width);
  const groups = (Object.keys(GROUP_TITLES) as Group[])
    .map((group) => ({ group, tests: tests.filter((test) => test.group === group) }))
    .filter(({ tests }) => tests.length > 0);
  const firstOf = (group: Group): number => {
    if (filtered || groups.length === 1) return 15;
    return group === 'steady' || group === 'earlier' ? 3 : 6;
  };
  return (
    <div class="grid">
      <div class="grid-row grid-axis">
        <h3>{suite.name}</h3>
        <div ref={ref}>{width > 0 && <Axis columns={columns} />}</div>
      </div>
      {groups.map(({ group, tests }) => (
        <Rows key={group} suite={suite} group={group} tests={tests} columns={columns} first={firstOf(group)} />
      ))}
      {pager}
    </div>
  );
}

/** One test's row, as wide as its card. */
export function TestStrip({ suite, test }: { suite: Suite; test: Test }): JSX.Element {
  const [ref, width] = useWidth();
  const [columns, pager] = useColumns(suite.runs, width);
  return (
    <div class="grid" ref={ref}>
      {width > 0 && <Axis columns={columns} />}
      <Strip suite={suite} test={test} columns={columns} />
      {pager}
    </div>
  );
}

export function Legend({ suites, tests }: { suites: readonly Suite[]; tests: readonly Test[] }): JSX.Element {
  const used = MARKS.filter((mark, code) => mark !== 'absent' && tests.some(({ marks }) => marks.includes(code)));
  return (
    <span class="legend">
      {used.map((mark) => (
        <MarkLabel mark={mark} />
      ))}
      {suites.some(({ runs }) => !runs.every(ranToTheEnd)) && <RunMarkLabel kind="incomplete" />}
    </span>
  );
}

export function Grids({ suites, filter }: { suites: readonly Suite[]; filter: Filter }): JSX.Element {
  const matches = suites
    .map((suite) => ({
      suite,
      tests: suite.tests.filter(({ group, id, lastError }) =>
        filter.accepts(group, id, lastError?.type, lastError?.message),
      ),
    }))
    .filter(({ tests }) => tests.length > 0);
  const all = matches.flatMap(({ tests }) => tests);
  const [shown, more] = useFirst(matches, 4);
  return (
    <Card id="grid" title="Tests by run" total={all.length} note={<Legend suites={suites} tests={all} />}>
      {shown.map(({ suite, tests }) => (
        <SuiteGrid key={suite.name} suite={suite} tests={tests} filtered={filter.active} />
      ))}
      {more}
      {all.length === 0 && <Nothing filtered={filter.active}>No test has been reported.</Nothing>}
    </Card>
  );
}
