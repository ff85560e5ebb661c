import { scaleLinear } from 'd3-scale';
import { area, curveMonotoneX, line } from 'd3-shape';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { ranToTheEnd, type ReportRun } from '../../../../domain/health/health-report.js';
import { runLabel } from '../../../../domain/run.js';
import { tail } from '../../../../domain/text.js';
import { RUN_MARKS, RunMark } from './marks.js';
import { useWidth } from './parts.js';

const MARGIN = { top: 20, right: 8, bottom: 20, left: 52 };
const KEY_STEPS: Readonly<Record<string, number>> = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };

/** What the pointer or the arrow keys are on. */
function runText(run: ReportRun, value: string): string {
  const events = run.incidents.map((kind) => RUN_MARKS[kind].words);
  return [runLabel(run), run.aside && run.branch, value, !ranToTheEnd(run) && run.outcome, ...events]
    .filter(Boolean)
    .join(' · ');
}

interface NamesProps {
  runs: readonly ReportRun[];
  xOf: (run: number) => number;
  y: number;
  width: number;
}

/** The names of a few runs, far enough apart to read, always with the last. */
export function RunNames({ runs, xOf, y, width }: NamesProps): JSX.Element {
  const names = runs.map(({ build }) => tail(build, 12));
  const half = 3.5 * Math.max(...names.slice(-5).map(({ length }) => length));
  const every = Math.ceil(((3 * half + 26) * runs.length) / width);
  return (
    <>
      {names.map(
        (name, run) =>
          (runs.length - 1 - run) % every === 0 && (
            <text x={Math.max(half, Math.min(xOf(run), width - half))} y={y} text-anchor="middle">
              {name}
            </text>
          ),
      )}
    </>
  );
}

interface Props {
  title: string;
  /** Shown beside the title until a run is pointed at. */
  summary: JSX.Element | string;
  runs: readonly ReportRun[];
  values: readonly (number | undefined)[];
  format: (value?: number) => string;
  scale: 'share' | 'time';
  height: number;
  /** Marks the run that a change dates from, in place of the runs' incidents. */
  changeAt?: number;
}

const TIME_UNITS = [
  [3_600_000, 'h'],
  [60_000, 'min'],
  [1000, 's'],
  [1, 'ms'],
] as const;

export function RunChart({ title, summary, runs, values, format, scale, height, changeAt }: Props): JSX.Element {
  const [ref, width] = useWidth();
  const [active, setActive] = useState<number>();
  const known = values.flatMap((value, run) => (value === undefined ? [] : [{ run, value }]));
  const own = known.filter(({ run }) => !runs[run]!.aside);
  const most = known.reduce((top, { value }) => Math.max(top, value), 1);
  const least = known.reduce((low, { value }) => Math.min(low, value), 0.99);
  const [unit, unitName] = scale === 'share' ? [0.01, '%'] : (TIME_UNITS.find(([ms]) => most >= 2 * ms) ?? [1, 'ms']);

  const floor = height - MARGIN.bottom;
  const x = scaleLinear([0, runs.length - 1], [MARGIN.left + 6, width - MARGIN.right]);
  const y = scaleLinear([scale === 'share' ? least / unit : 0, most / unit], [floor, MARGIN.top]).nice(3);
  type Point = (typeof known)[number];
  const [across, down] = [(point: Point) => x(point.run), (point: Point) => y(point.value / unit)];
  const within = (run: number): number => Math.max(0, Math.min(runs.length - 1, run));
  const pointed = known.find(({ run }) => run === active);

  const step = (event: KeyboardEvent): void => {
    if (!(event.key in KEY_STEPS)) return;
    event.preventDefault();
    setActive(within((active ?? runs.length - 1) + KEY_STEPS[event.key]!));
  };
  const readout = (run: number): string => runText(runs[run]!, format(values[run]));

  return (
    <div class="chart" ref={ref}>
      <div class="chart-head">
        <h3>{title}</h3>
        <p>{active === undefined ? summary : readout(active)}</p>
      </div>
      <svg
        width={width}
        height={height}
        tabIndex={0}
        role="slider"
        aria-label={`${title} by run`}
        aria-valuemin={1}
        aria-valuemax={runs.length}
        aria-valuenow={(active ?? runs.length - 1) + 1}
        aria-valuetext={readout(active ?? runs.length - 1)}
        onKeyDown={step}
        onBlur={() => setActive(undefined)}
        onPointerLeave={() => setActive(undefined)}
        onPointerMove={(event) =>
          setActive(within(Math.round(x.invert(event.clientX - event.currentTarget.getBoundingClientRect().left))))
        }
      >
        {width > 0 && (
          <g class={scale}>
            {y.ticks(3).map((tick) => (
              <>
                <path class="rule" d={`M${MARGIN.left} ${y(tick)}H${width}`} />
                <text x={MARGIN.left - 8} y={y(tick) + 4} text-anchor="end">
                  {scale === 'share' ? `${tick}${unitName}` : `${tick} ${unitName}`}
                </text>
              </>
            ))}
            <RunNames runs={runs} xOf={x} y={height - 4} width={width} />
            <path class="area" d={area(across, floor, down).curve(curveMonotoneX)(own) ?? ''} />
            {runs.map((run, i) => (
              <>
                {(changeAt === undefined ? run.incidents : []).map((kind) => (
                  <>
                    <path class={`onset ${kind}`} d={`M${x(i)} 12V${floor}`} />
                    <RunMark kind={kind} x={x(i)} y={7} />
                  </>
                ))}
                {!ranToTheEnd(run) && <RunMark kind="incomplete" x={x(i)} y={floor - 9} />}
              </>
            ))}
            {changeAt !== undefined && changeAt >= 0 && (
              <>
                <path class="onset change" d={`M${x(changeAt - 0.5)} 4V${floor}`} />
                <text x={x(changeAt - 0.5) - 6} y={12} text-anchor="end">
                  slower from here
                </text>
              </>
            )}
            <path class="line" d={line(across, down).curve(curveMonotoneX)(own) ?? ''} />
            {known.map((point) => runs[point.run]!.aside && <RunMark kind="aside" x={across(point)} y={down(point)} />)}
            {active !== undefined && <path class="cursor" d={`M${x(active)} ${MARGIN.top}V${floor}`} />}
            {[active === undefined ? own.at(-1) : pointed].map(
              (point) => point && <circle class="point" cx={across(point)} cy={down(point)} r={4} />,
            )}
          </g>
        )}
      </svg>
    </div>
  );
}
