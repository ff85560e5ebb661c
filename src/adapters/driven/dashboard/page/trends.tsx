import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { passRateOf, ranToTheEnd } from '../../../../domain/health/health-report.js';
import { changesOf, durationText, rateText, levelsOf } from '../../../../domain/health/standing.js';
import { plural } from '../../../../domain/text.js';
import type { Suite } from './data.js';
import { MarkLabel } from './marks.js';
import { Card, Nothing } from './parts.js';
import { RunChart, warningShape } from './run-chart.js';

const CHART_HEIGHT = 150;

export function IncompleteLabel(): JSX.Element {
  return (
    <span class="mark-label">
      <svg class="glyph" viewBox="0 0 14 14" aria-hidden="true">
        <path class="mark incomplete" d={warningShape(7, 7)} />
      </svg>
      Incomplete run
    </span>
  );
}

function Against({ now, usual }: { now: string; usual?: string | false }): JSX.Element {
  return (
    <>
      <b>{now}</b> {usual && `against ${usual} before`}
    </>
  );
}

function Charts({ suite }: { suite: Suite }): JSX.Element {
  const { runs } = suite;
  const { passRate, usualPassRate, durationMs, usualDurationMs } = levelsOf(suite);
  if (runs.length === 1) {
    return (
      <>
        <dl class="stats">
          <div>
            <dt>Pass rate</dt>
            <dd>{rateText(passRate)}</dd>
          </div>
          <div>
            <dt>Duration</dt>
            <dd>{durationText(durationMs)}</dd>
          </div>
        </dl>
        <Nothing>This is the only run so far. Trends appear with the second.</Nothing>
      </>
    );
  }
  return (
    <>
      <RunChart
        title="Pass rate"
        summary={<Against now={rateText(passRate)} usual={usualPassRate !== undefined && rateText(usualPassRate)} />}
        runs={runs}
        values={runs.map(passRateOf)}
        format={rateText}
        scale="share"
        height={CHART_HEIGHT}
      />
      <RunChart
        title="Duration"
        summary={
          <Against
            now={durationText(durationMs)}
            usual={usualDurationMs !== undefined && durationText(usualDurationMs)}
          />
        }
        runs={runs}
        values={runs.map((run) => (ranToTheEnd(run) ? run.durationMs : undefined))}
        format={durationText}
        scale="time"
        height={CHART_HEIGHT}
      />
      {changesOf(suite).map((change) => (
        <p class="caveat">{change}</p>
      ))}
      <p class="legend">
        {runs.some(({ incidents }) => incidents.includes('regression')) && (
          <MarkLabel mark="regression">Regression began</MarkLabel>
        )}
        {runs.some(({ incidents }) => incidents.includes('outage')) && <MarkLabel mark="outage" />}
        {!runs.every(ranToTheEnd) && <IncompleteLabel />}
        {runs.some(({ aside }) => aside) && (
          <span class="mark-label">
            <svg class="glyph" viewBox="0 0 14 14" aria-hidden="true">
              <circle class="aside" cx={7} cy={7} r={3} />
            </svg>
            Other branch or environment
          </span>
        )}
      </p>
    </>
  );
}

export function Trends({ suites }: { suites: readonly Suite[] }): JSX.Element {
  const [chosen, choose] = useState<string>();
  const suite = suites.find(({ name }) => name === chosen) ?? suites[0]!;
  const picker = suites.length > 1 && (
    <select aria-label="Suite to chart" value={suite.name} onChange={(event) => choose(event.currentTarget.value)}>
      {suites.map(({ name }) => (
        <option value={name}>{name}</option>
      ))}
    </select>
  );
  return (
    <Card
      id="trends"
      title="Trends"
      note={
        <>
          {plural(suite.runs.length, 'run')} {picker}
        </>
      }
    >
      <Charts key={suite.name} suite={suite} />
    </Card>
  );
}
