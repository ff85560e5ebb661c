import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { quarantineOf, ranToTheEnd, type QuarantinedTest } from '../../../../domain/health/health-report.js';
import { intervalText, runName } from '../../../../domain/health/standing.js';
import { hasError } from '../../../../domain/health/test-grid.js';
import { runLabel } from '../../../../domain/run.js';
import { duration, percent } from '../../../../domain/text.js';
import { causesOf, durationsOf, marksOf, splitId, type Suite, type Test } from './data.js';
import { FindingEntry } from './findings.js';
import { Legend, TestStrip } from './grid.js';
import { MarkLabel } from './marks.js';
import { Card, Commit, Nothing, Outside, Stack, Table, timeText } from './parts.js';
import { RunChart } from './run-chart.js';

/** The page keeps durations to within about 3%. */
const about = (ms?: number): string => (ms === undefined ? 'no pass' : `≈ ${duration(ms)}`);

function History({ suite, test, held }: { suite: Suite; test: Test; held?: QuarantinedTest }): JSX.Element {
  const [marks, causes, durations] = [marksOf(test), causesOf(test), durationsOf(test)];
  const finding = suite.findings.find(({ tests }) => tests.includes(test.id));
  const flake = suite.flakes.find(({ id }) => id === test.id);
  const slowdown = suite.slowdowns.find(({ id }) => id === test.id);
  const timed = durations.filter((ms) => ms !== undefined).sort((a, b) => a - b);
  const ran = marks.filter((mark) => mark === 'passed' || hasError(mark));
  const stats = {
    'Latest run': <MarkLabel mark={marks.at(-1)!} />,
    Failed: `${marks.filter(hasError).length} of ${ran.length}`,
    'Flake rate': flake && `${percent(flake.score)} (${intervalText(flake)})`,
    'Median pass': timed.length > 0 && about(timed[timed.length >> 1]),
  };
  const rows = suite.runs.map((run, i) => ({
    run,
    mark: marks[i]!,
    ms: durations[i],
    cause: suite.causes[causes[i] ?? -1],
  }));
  return (
    <>
      <Card id="history" title={`History in ${suite.name}`} note={<Legend suites={[suite]} tests={[test]} />}>
        <dl class="stats">
          {Object.entries(stats).map(
            ([name, value]) =>
              value && (
                <div>
                  <dt>{name}</dt>
                  <dd>{value}</dd>
                </div>
              ),
          )}
        </dl>
        <TestStrip suite={suite} test={test} />
        {flake && <p class="caveat">Suggested fix: {flake.suggestion}</p>}
        {held && (
          <p class="caveat">
            {held.state === 'expired' ? 'Its quarantine expired on' : 'Quarantined until'} {held.expires}: {held.reason}
          </p>
        )}
        {timed.length > 1 && timed.at(-1)! > 0 && (
          <RunChart
            title="Duration of its passes"
            summary={
              slowdown
                ? `From ${duration(slowdown.beforeMs)} to ${duration(slowdown.afterMs)} since ${runLabel(slowdown.since)}`
                : ''
            }
            runs={suite.runs}
            values={durations}
            format={about}
            scale="time"
            height={170}
            changeAt={suite.runs.findIndex(({ id }) => id === slowdown?.since.id)}
          />
        )}
      </Card>
      {finding && (
        <Card id="verdict" title="Verdict" note={<MarkLabel mark={finding.verdict} />}>
          <ul>
            <FindingEntry finding={{ ...finding, suite: suite.name }} startOpen />
          </ul>
        </Card>
      )}
      {test.lastError && finding?.tests[0] !== test.id && (
        <Card id="error" title="Its last error">
          <Stack error={test.lastError} />
        </Card>
      )}
      <Card id="runs" title="Runs" total={rows.length}>
        <Table
          rows={rows.toReversed()}
          first={15}
          columns={{
            Run: ({ run }) => (
              <span class="figure">
                <Outside url={run.url}>{runName(run)}</Outside> <Commit sha={run.commit} />{' '}
                {!ranToTheEnd(run) && <span class="chip flaky">{run.outcome}</span>}
              </span>
            ),
            Result: ({ mark }) => <MarkLabel mark={mark} />,
            Branch: ({ run }) => [run.branch, run.environment].filter(Boolean).join(', '),
            Started: ({ run }) => <span class="figure">{timeText(run.startedAt)}</span>,
            'Duration or cause': ({ ms, cause }) => (
              <span class="prose">{cause ? cause.title : ms !== undefined && about(ms)}</span>
            ),
          }}
        />
      </Card>
    </>
  );
}

interface Props {
  id: string;
  suites: readonly Suite[];
  quarantine: readonly QuarantinedTest[];
  back: string;
}

export function TestPage({ id, suites, quarantine, back }: Props): JSX.Element {
  const suite = suites.find(({ testsById }) => testsById.has(id));
  const { place, name } = splitId(id);
  const title = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => {
    scrollTo(0, 0);
    title.current!.focus({ preventScroll: true });
  }, []);
  return (
    <div class="page">
      <div class="test-title">
        <a href={back}>‹ Overview</a>
        <h1 ref={title} tabIndex={-1}>
          {name}
        </h1>
        <p>{place}</p>
      </div>
      {suite ? (
        <History suite={suite} test={suite.testsById.get(id)!} held={quarantineOf(quarantine, suite.name, id)} />
      ) : (
        <Card id="history" title="History">
          <Nothing>None of the runs on this page holds a test with this id.</Nothing>
        </Card>
      )}
    </div>
  );
}
