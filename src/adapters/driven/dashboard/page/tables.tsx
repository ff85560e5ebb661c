import { scaleLinear } from 'd3-scale';
import { line } from 'd3-shape';
import type { JSX } from 'preact';
import {
  flakesOf,
  isQuarantined,
  type QuarantinedTest,
  type RankedFlake,
} from '../../../../domain/health/health-report.js';
import { durationText, intervalText, quarantineText, runName } from '../../../../domain/health/standing.js';
import { duration, percent } from '../../../../domain/text.js';
import { durationsOf, type Suite } from './data.js';
import { Card, Commit, Nothing, Table, TestLink } from './parts.js';
import type { Filter } from './view.js';

interface Props {
  suites: readonly Suite[];
  filter: Filter;
}
type WithQuarantine = Props & { quarantine: readonly QuarantinedTest[] };

function Interval({ flake, most }: { flake: RankedFlake; most: number }): JSX.Element {
  const x = scaleLinear([0, most], [4, 116]);
  return (
    <span class="interval">
      <b>{percent(flake.score)}</b>
      <svg width={120} height={14} aria-hidden="true">
        <path class="track" d="M4 7H116" />
        <path class="range" d={`M${x(flake.interval[0])} 7H${x(flake.interval[1])}`} />
        <circle cx={x(flake.score)} cy={7} r={4} />
      </svg>
      <small>{intervalText(flake)}</small>
    </span>
  );
}

export function Flakes({ suites, filter, quarantine }: WithQuarantine): JSX.Element {
  const flakes = flakesOf(suites).filter(({ id, suggestion }) => filter.accepts('flaky', id, suggestion));
  const most = flakes.reduce((top, { interval }) => Math.max(top, interval[1]), 0);
  const lost = flakes.reduce((sum, { timeLostMs }) => sum + timeLostMs, 0);
  return (
    <Card
      id="flakes"
      title="Flakes"
      total={flakes.length}
      note={lost > 0 && `${duration(lost)} lost to their failures`}
    >
      {flakes.length === 0 ? (
        <Nothing filtered={filter.active}>No test has shown itself flaky in these runs.</Nothing>
      ) : (
        <Table
          rows={flakes}
          first={8}
          columns={{
            Test: ({ suite, id }) => (
              <>
                <TestLink suite={suite} id={id} />
                {isQuarantined(quarantine, suite, id) && <span class="chip">quarantined</span>}
              </>
            ),
            'Failure rate, 90% interval': (flake) => <Interval flake={flake} most={most} />,
            Failed: ({ failures, attempts }) => <span class="figure">{`${failures} of ${attempts}`}</span>,
            'Time lost': ({ timeLostMs }) => <span class="figure">{durationText(timeLostMs)}</span>,
            'Suggested fix': ({ suggestion }) => <span class="prose">{suggestion}</span>,
          }}
        />
      )}
    </Card>
  );
}

function Sparkline({ suite, id, since }: { suite: Suite; id: string; since: string }): JSX.Element {
  const test = suite.testsById.get(id);
  const points = (test ? durationsOf(test) : []).flatMap((ms, run) => (ms === undefined ? [] : [{ run, ms }]));
  const x = scaleLinear([0, suite.runs.length - 1], [2, 218]);
  const y = scaleLinear([0, points.reduce((top, { ms }) => Math.max(top, ms), 0)], [30, 2]);
  const change = suite.runs.findIndex((run) => run.id === since);
  return (
    <svg class="sparkline" width={220} height={32} role="img" aria-label="Duration by run, with the change marked">
      {change >= 0 && <rect x={x(change - 0.5)} width={220 - x(change - 0.5)} height={32} rx={3} />}
      <path class="line" d={line()(points.map(({ run, ms }) => [x(run), y(ms)])) ?? ''} />
    </svg>
  );
}

export function Slowdowns({ suites, filter }: Props): JSX.Element {
  const slowdowns = suites
    .flatMap((suite) => suite.slowdowns.map((slowdown) => ({ ...slowdown, suite })))
    .filter(({ suite, id }) => filter.accepts(suite.testsById.get(id)?.group, id));
  return (
    <Card id="slowdowns" title="Slow-downs" total={slowdowns.length} note="After allowing for each run’s overall pace">
      {slowdowns.length === 0 ? (
        <Nothing filtered={filter.active}>These runs show no test that has slowed down.</Nothing>
      ) : (
        <Table
          rows={slowdowns}
          first={6}
          columns={{
            Test: ({ suite, id }) => <TestLink suite={suite.name} id={id} />,
            'Duration by run': ({ suite, id, since }) => <Sparkline suite={suite} id={id} since={since.id} />,
            Change: ({ factor, beforeMs, afterMs }) => (
              <span class="figure">
                <b>×{factor.toFixed(1)}</b> from {duration(beforeMs)} to {duration(afterMs)}
              </span>
            ),
            Since: ({ since }) => (
              <span class="figure">
                {runName(since)} <Commit sha={since.commit} />
              </span>
            ),
          }}
        />
      )}
    </Card>
  );
}

export function Quarantine({ suites, filter, quarantine }: WithQuarantine): JSX.Element {
  const entries = quarantine.filter(({ id, suite, reason, owner }) => {
    const homes = suites.filter(({ name }) => suite === undefined || name === suite);
    const group = homes.map(({ testsById }) => testsById.get(id)?.group).find(Boolean);
    return homes.length > 0 && filter.accepts(group, id, reason, owner);
  });
  return (
    <Card id="quarantine" title="Quarantine" total={entries.length}>
      {entries.length === 0 ? (
        <Nothing filtered={filter.active}>No test is quarantined.</Nothing>
      ) : (
        <Table
          rows={entries}
          first={8}
          columns={{
            Test: ({ suite, id }) => <TestLink suite={suite} id={id} />,
            Reason: ({ reason }) => <span class="prose">{reason}</span>,
            Owner: ({ owner }) => owner,
            Until: ({ expires }) => <span class="figure">{expires}</span>,
            State: (entry) => <span class={`chip ${entry.state}`}>{quarantineText(entry)}</span>,
          }}
        />
      )}
    </Card>
  );
}
