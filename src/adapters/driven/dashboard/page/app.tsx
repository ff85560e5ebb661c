import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { standingOf } from '../../../../domain/health/standing.js';
import { Causes } from './causes.js';
import type { Data, Suite } from './data.js';
import { Findings } from './findings.js';
import { Grids } from './grid.js';
import { Hero } from './hero.js';
import { timeText } from './parts.js';
import { Flakes, Quarantine, Slowdowns } from './tables.js';
import { TestPage } from './test-page.js';
import { Toolbar } from './toolbar.js';
import { Trends } from './trends.js';
import { filterOf, hrefOf, useView, type Refine, type View } from './view.js';

interface OverviewProps {
  data: Data;
  suites: readonly Suite[];
  view: View;
  refine: Refine;
}

function Overview({ data, suites, view, refine }: OverviewProps): JSX.Element {
  const filter = filterOf(view);
  const searching = Boolean(view.q?.trim());
  const allWell = standingOf(suites) === 'sound';
  const shared = { suites, filter };
  const hero = <Hero suites={suites} caveats={data.caveats} verdict={view.verdict} refine={refine} />;
  if (suites.length === 0) return hero;
  return (
    <>
      {searching ? <h1 class="search-title">Matches for “{view.q!.trim()}”</h1> : hero}
      {searching && <Grids {...shared} />}
      <div class={searching || allWell ? undefined : 'columns'}>
        {(searching || !allWell) && <Findings {...shared} />}
        {!searching && <Trends suites={suites} />}
      </div>
      {!searching && <Grids {...shared} />}
      <Flakes {...shared} quarantine={data.quarantine} />
      <Causes {...shared} />
      <Slowdowns {...shared} />
      <Quarantine {...shared} quarantine={data.quarantine} />
    </>
  );
}

export function App({ data }: { data: Data }): JSX.Element {
  const [view, refine] = useView();
  const suitesOf = ({ suite }: View): readonly Suite[] => {
    const chosen = data.suites.filter(({ name }) => name === suite);
    return chosen.length > 0 ? chosen : data.suites;
  };

  // The overview stays mounted behind a test's page, so that Back returns to the same rows, place and focus.
  const overview = useRef<{ view: View; scroll: number; focus?: Element | null }>({ view: {}, scroll: 0 });
  const behind = overview.current;
  if (!view.test) behind.view = view;
  useLayoutEffect(() => {
    if (view.test) return;
    (behind.focus as HTMLElement | undefined)?.focus({ preventScroll: true });
    scrollTo(0, behind.scroll);
  }, [view.test]);
  const rememberPlace = (): void => {
    Object.assign(behind, { scroll: scrollY, focus: document.activeElement });
  };
  const search: Refine = (change) => {
    Object.assign(behind, { scroll: 0, focus: undefined });
    refine({ ...behind.view, ...change });
    if ('q' in change) scrollTo(0, 0);
  };

  return (
    <>
      <Toolbar data={data} view={behind.view} refine={search} onOverview={!view.test} />
      <main>
        <div class="page" hidden={Boolean(view.test)} onClickCapture={rememberPlace}>
          <Overview data={data} suites={suitesOf(behind.view)} view={behind.view} refine={refine} />
        </div>
        {view.test && (
          <TestPage
            key={hrefOf(view)}
            id={view.test}
            suites={suitesOf(view)}
            quarantine={data.quarantine}
            back={hrefOf(behind.view)}
          />
        )}
      </main>
      <footer>Written by whyred on {timeText(data.generatedAt)}. Nothing on this page uses the network.</footer>
    </>
  );
}
