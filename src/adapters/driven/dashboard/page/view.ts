import { useEffect, useState } from 'preact/hooks';
import type { Verdict } from '../../../../domain/analysis/findings.js';
import { VERDICTS } from '../../../../domain/health/health-report.js';

/** What the reader is looking at. It lives in the address's fragment, so every view can be linked to. */
export interface View {
  readonly q?: string;
  readonly suite?: string;
  readonly verdict?: Verdict;
  readonly test?: string;
}

export function hrefOf(view: View): string {
  return `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`;
}

function currentView(): View {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const [q, suite, test] = ['q', 'suite', 'test'].map((name) => fragment.get(name) ?? undefined);
  return { q, suite, test, verdict: VERDICTS.find((verdict) => verdict === fragment.get('verdict')) };
}

export type Refine = (change: View) => void;

/** Filters replace the history entry, so Back leaves a test's page and not each letter of a search. */
export function useView(): [View, Refine] {
  const [view, setView] = useState(currentView);
  useEffect(() => {
    const follow = (): void => setView(currentView());
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  const refine: Refine = (change) => {
    const next = { ...view, ...change, test: undefined };
    history[view.test ? 'pushState' : 'replaceState'](null, '', hrefOf(next));
    setView(next);
  };
  return [view, refine];
}

export interface Filter {
  readonly active: boolean;
  /** Whether the verdict is the chosen one and the texts hold every word of the search. */
  accepts(verdict: string | undefined, ...texts: (string | readonly string[] | undefined)[]): boolean;
}

export function filterOf({ q = '', verdict: chosen }: View): Filter {
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  return {
    active: words.length > 0 || chosen !== undefined,
    accepts(verdict, ...texts) {
      if (chosen && verdict !== chosen) return false;
      const text = words.length > 0 ? texts.flat().join('\n').toLowerCase() : '';
      return words.every((word) => text.includes(word));
    },
  };
}
