import type { JSX } from 'preact';
import type { Verdict } from '../../../../domain/analysis/findings.js';
import {
  findingsOf,
  judgedRun,
  ranToTheEnd,
  testCount,
  VERDICT_TITLES,
  VERDICTS,
} from '../../../../domain/health/health-report.js';
import { headlineOf, reasonsOf, standingOf, runName } from '../../../../domain/health/standing.js';
import { plural } from '../../../../domain/text.js';
import type { Suite } from './data.js';
import { Glyph, Icon } from './marks.js';
import { Commit, count, Outside, timeText, useFirst } from './parts.js';
import type { Refine } from './view.js';

const ADVICE: Readonly<Record<Verdict, string>> = {
  regression: 'fix or revert',
  outage: 'tell operations',
  flaky: 'fix or quarantine',
  undecided: 'rerun to decide',
};

function SuiteLine({ suite }: { suite: Suite }): JSX.Element {
  const run = judgedRun(suite);
  const standing = standingOf([suite]);
  const { passed, failed, flaky, skipped } = run.totals;
  const counts = Object.entries({ failed, retried: flaky, passed: passed - flaky, skipped }).filter(
    ([, tests]) => tests > 0,
  );
  const [problems, more] = useFirst(run.problems, 3);
  return (
    <li class={`suite-line ${standing}`}>
      <span class="suite-name">
        <Icon name={standing} />
        <b>{suite.name}</b>
        <span class="chip outcome">{run.outcome}</span>
      </span>
      <span class="facts">
        <span>
          <Outside url={run.url}>{runName(run)}</Outside>
        </span>
        <Commit sha={run.commit} />
        {[run.branch, run.environment, timeText(run.startedAt)].map((fact) => fact && <span>{fact}</span>)}
      </span>
      <span class="totals">
        {counts.map(([name, tests]) => `${count(tests)} ${name}`).join(' · ') || 'no tests'}
        <span class={run.problems.length === 0 && ranToTheEnd(run) ? 'bar' : 'bar partial'} aria-hidden="true">
          {counts.map(([name, tests]) => (
            <i class={name} style={{ flexGrow: tests }} />
          ))}
        </span>
      </span>
      {problems.length > 0 && (
        <div class="problems">
          {problems.map((problem) => (
            <p>{problem}</p>
          ))}
          {more}
        </div>
      )}
    </li>
  );
}

function FirstSteps(): JSX.Element {
  return (
    <dl class="first-steps">
      <dt>whyred run</dt>
      <dd>Runs this project’s suite and records it.</dd>
      <dt>whyred dashboard --reports DIR</dt>
      <dd>Reads the reports that your CI already writes.</dd>
      <dt>whyred demo</dt>
      <dd>Shows a made-up history to look around in.</dd>
    </dl>
  );
}

interface Props {
  suites: readonly Suite[];
  caveats: readonly string[];
  verdict?: Verdict;
  refine: Refine;
}

export function Hero({ suites, caveats, verdict: chosen, refine }: Props): JSX.Element {
  const standing = standingOf(suites);
  const [shown, more] = useFirst(suites, 5);
  return (
    <section class={`card hero ${standing}`} aria-labelledby="headline">
      <div class="hero-top">
        <div class="headline">
          <span class="emblem">
            <Icon name={standing} />
          </span>
          <div>
            <h1 id="headline">{headlineOf(suites)}</h1>
            <p>{reasonsOf(suites)}</p>
          </div>
        </div>
        {suites.some(({ findings }) => findings.length > 0) && (
          <div class="tiles" role="group" aria-label="Filter by verdict">
            {VERDICTS.map((verdict) => {
              const findings = findingsOf(suites, verdict);
              const byCause = verdict === 'regression' || verdict === 'outage';
              const tests = testCount(findings);
              return (
                <button
                  type="button"
                  class={`tile ${tests > 0 ? verdict : 'none'}`}
                  aria-pressed={chosen === verdict}
                  onClick={() => refine({ verdict: chosen === verdict ? undefined : verdict })}
                >
                  <span class="tile-title">
                    <Glyph mark={verdict} />
                    {VERDICT_TITLES[verdict]}
                  </span>
                  <b>{count(byCause ? findings.length : tests)}</b>
                  <small>
                    {tests === 0 ? 'none seen' : `${byCause ? `${plural(tests, 'test')}: ` : ''}${ADVICE[verdict]}`}
                  </small>
                </button>
              );
            })}
          </div>
        )}
      </div>
      {suites.length === 0 ? (
        <FirstSteps />
      ) : (
        <ul>
          {shown.map((suite) => (
            <SuiteLine key={suite.name} suite={suite} />
          ))}
        </ul>
      )}
      {more}
      {caveats.map((caveat) => (
        <p class="caveat">Note: {caveat}</p>
      ))}
    </section>
  );
}
