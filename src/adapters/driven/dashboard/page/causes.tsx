import type { JSX } from 'preact';
import { VERDICT_OF_CAUSE } from '../../../../domain/health/health-report.js';
import { buildsText } from '../../../../domain/health/standing.js';
import { plural } from '../../../../domain/text.js';
import type { Suite } from './data.js';
import { Glyph } from './marks.js';
import { Bug, Card, Entry, Nothing, Stack, TestList, useFirst } from './parts.js';
import type { Filter } from './view.js';

export function Causes({ suites, filter }: { suites: readonly Suite[]; filter: Filter }): JSX.Element {
  const causes = suites
    .flatMap(({ name, causes }) => causes.map((cause, i) => ({ ...cause, suite: name, key: `${i} ${name}` })))
    .filter(({ kind, tests, error, bug }) =>
      filter.accepts(VERDICT_OF_CAUSE[kind], tests, error.type, error.message, error.stack, bug?.key),
    )
    .sort((a, b) => b.tests.length - a.tests.length || b.builds.length - a.builds.length);
  const [shown, more] = useFirst(causes, 6);
  return (
    <Card id="causes" title="Causes" total={causes.length} note="Failures that share an error, over all these runs">
      {causes.length === 0 ? (
        <Nothing filtered={filter.active}>No test failure is recorded in these runs.</Nothing>
      ) : (
        <ul>
          {shown.map(({ key, suite, kind, title, error, tests, builds, current, bug }) => (
            <Entry
              key={key}
              glyph={<Glyph mark={VERDICT_OF_CAUSE[kind]} />}
              title={title}
              subtitle={`${plural(tests.length, 'test')} ${suites.length > 1 ? `of ${suite} ` : ''}in ${buildsText(builds)}`}
              side={
                <span>
                  {bug && <Bug bug={bug} />} {current && <span class="chip">in the latest run</span>}{' '}
                  <span class={`chip ${VERDICT_OF_CAUSE[kind]}`}>{kind}</span>
                </span>
              }
            >
              <TestList suite={suite} ids={tests} />
              <Stack error={error} />
            </Entry>
          ))}
        </ul>
      )}
      {more}
    </Card>
  );
}
