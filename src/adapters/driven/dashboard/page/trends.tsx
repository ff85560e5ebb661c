import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { passRateOf, ranToTheEnd } from '../../../../domain/health/health-report.js';
import { changesOf, durationText, rateText, levelsOf } from '../../../../domain/health/standing.js';
import { plural } from '../../../../domain/text.js';
import type { Suite } from './data.js';
import { RunMarkLabel } from './marks.js';
import { Card, Nothing } from './parts.js';
import { RunChart } from './run-chart.js';

const CHART_HEIGHT = 136;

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
      <div class="charts">
        <RunChart
          title="Pass rate"
          summary={<Against now={rateText(passRate)} usual={usualPassRate !== undefined && rateText(usualPassRate)} />}
          runs={runs}
          values={runs.map(passRateOf)}
          format={rateText}
          scale="share"
          height={CHART_HEIGHT}
        />
        {runs.some((run) => run.durationMs > 0) && (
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
        )}
      </div>
      {changesOf(suite).map((change) => (
        <p class="caveat">{change}</p>
      ))}
      <p class="legend">
        {(['regression', 'outage'] as const).map(
          (kind) => runs.some(({ incidents }) => incidents.includes(kind)) && <RunMarkLabel kind={kind} />,
        )}
        {!runs.every(ranToTheEnd) && <RunMarkLabel kind="incomplete" />}
        {runs.some(({ aside }) => aside) && <RunMarkLabel kind="aside" />}
      </p>
    </>
  );
}

export function Trends({ suites }: { suites: readonly Suite[] }): JSX.Element {
  const [chosen, choose] = useState<string>();
  const suite = suites.find(({ name }) => name === chosen) ?? suites.find(({ runs }) => runs.length > 1) ?? suites[0]!;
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
