import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { VERDICT_TITLES, VERDICTS } from '../../../../domain/health/health-report.js';
import type { Data } from './data.js';
import { Icon } from './marks.js';
import type { Refine, View } from './view.js';

const SECTIONS = {
  grid: 'Tests',
  flakes: 'Flakes',
  causes: 'Causes',
  slowdowns: 'Slow-downs',
  quarantine: 'Quarantine',
};

function switchTheme(): void {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  dataset.theme = dark ? 'light' : 'dark';
}

function jumpTo(id: string): void {
  const section = document.getElementById(id)!;
  section.focus({ preventScroll: true });
  section.scrollIntoView();
}

interface Props {
  data: Data;
  view: View;
  refine: Refine;
  onOverview: boolean;
}

function Filters({ data, view, refine }: Props): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const focusSearch = (event: KeyboardEvent): void => {
      if (event.key !== '/' || event.ctrlKey || event.metaKey || event.target === input.current) return;
      event.preventDefault();
      input.current!.focus();
    };
    addEventListener('keydown', focusSearch);
    return () => removeEventListener('keydown', focusSearch);
  }, []);
  return (
    <div class="filters" role="search">
      <label class="search">
        <Icon name="search" />
        <input
          ref={input}
          type="search"
          aria-label="Search tests and errors"
          aria-keyshortcuts="/"
          placeholder="Search tests and errors"
          value={view.q ?? ''}
          onInput={(event) => refine({ q: event.currentTarget.value })}
        />
        <kbd aria-hidden="true">/</kbd>
      </label>
      <select
        aria-label="Suite"
        value={view.suite ?? ''}
        onChange={(event) => refine({ suite: event.currentTarget.value })}
      >
        <option value="">All suites</option>
        {data.suites.map(({ name }) => (
          <option value={name}>{name}</option>
        ))}
      </select>
      <select
        aria-label="Verdict"
        value={view.verdict ?? ''}
        onChange={(event) => refine({ verdict: VERDICTS.find((verdict) => verdict === event.currentTarget.value) })}
      >
        <option value="">All verdicts</option>
        {VERDICTS.map((verdict) => (
          <option value={verdict}>{VERDICT_TITLES[verdict]}</option>
        ))}
      </select>
    </div>
  );
}

export function Toolbar(props: Props): JSX.Element {
  const hasData = props.data.suites.length > 0;
  return (
    <header class="toolbar">
      <a class="brand" href="#">
        <b>
          why<span>red</span>
        </b>{' '}
        <span class="project">{props.data.project}</span>
      </a>
      {hasData && props.onOverview && (
        <nav aria-label="Sections">
          {Object.entries(SECTIONS).map(([id, title]) => (
            <button type="button" onClick={() => jumpTo(id)}>
              {title}
            </button>
          ))}
        </nav>
      )}
      {hasData && <Filters {...props} />}
      <button type="button" class="theme" aria-label="Switch between light and dark" onClick={switchTheme}>
        <Icon name="theme" />
      </button>
    </header>
  );
}
