import type { ComponentChildren, JSX, RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { BugLink } from '../../../../domain/health/health-report.js';
import { webAddress } from '../../../../domain/health/standing.js';
import type { TestError } from '../../../../domain/test-case.js';
import { shortCommit } from '../../../../domain/text.js';
import { splitId } from './data.js';
import { Icon } from './marks.js';
import { hrefOf } from './view.js';

const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });
export const timeText = (iso: string): string => TIME.format(new Date(iso));
export const count = (value: number): string => value.toLocaleString('en-US');

export function useWidth(): [RefObject<HTMLDivElement | null>, number] {
  const ref = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const element = ref.current!;
    const measure = (): void => setWidth(element.clientWidth);
    const observer = new ResizeObserver(measure);
    measure();
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return [ref, width];
}

const MORE_AT_ONCE = 100;

/** The first of a long list, and the button that shows more: thousands of rows at once would stall the page. */
export function useFirst<T>(items: readonly T[], first: number): [readonly T[], JSX.Element | false] {
  const [extra, setExtra] = useState(0);
  const left = items.length - first - extra;
  const button = (left > 0 || (extra > 0 && items.length > first)) && (
    <button type="button" class="more" onClick={() => setExtra(left > 0 ? extra + MORE_AT_ONCE : 0)}>
      {left > MORE_AT_ONCE
        ? `Show ${MORE_AT_ONCE} more of ${count(left)}`
        : left > 0
          ? `Show ${left} more`
          : 'Show fewer'}
    </button>
  );
  return [items.slice(0, first + extra), button];
}

interface CardProps {
  id: string;
  title: string;
  total?: number;
  note?: ComponentChildren;
  children: ComponentChildren;
}

export function Card({ id, title, total, note, children }: CardProps): JSX.Element {
  return (
    <section class="card" id={id} aria-labelledby={`${id}-title`} tabIndex={-1}>
      <div class="card-head">
        <h2 id={`${id}-title`}>
          {title} {total !== undefined && total > 0 && <span class="count">{count(total)}</span>}
        </h2>
        {note && <div class="note">{note}</div>}
      </div>
      {children}
    </section>
  );
}

export function Nothing({ filtered, children }: { filtered?: boolean; children: string }): JSX.Element {
  return <p class="nothing">{filtered ? 'Nothing here matches the search and filters.' : children}</p>;
}

export function TestLink({ suite, id }: { suite?: string; id: string }): JSX.Element {
  const { place, name } = splitId(id);
  return (
    <a class="test-link" href={hrefOf({ suite, test: id })} title={id}>
      {name} <span class="place">{place}</span>
    </a>
  );
}

export function TestList({ suite, ids }: { suite: string; ids: readonly string[] }): JSX.Element {
  const [shown, more] = useFirst(ids, 8);
  return (
    <>
      <ul class="test-list">
        {shown.map((id) => (
          <li key={id}>
            <TestLink suite={suite} id={id} />
          </li>
        ))}
      </ul>
      {more}
    </>
  );
}

export function Outside({ url, children }: { url?: string; children: ComponentChildren }): JSX.Element {
  const href = webAddress(url);
  return href ? (
    <a href={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  ) : (
    <>{children}</>
  );
}

export function Bug({ bug }: { bug: BugLink }): JSX.Element {
  return (
    <span class="chip bug">
      <Outside url={bug.url}>{bug.key}</Outside>
    </span>
  );
}

export function Commit({ sha }: { sha?: string }): JSX.Element | null {
  return sha ? <code title={sha}>{shortCommit(sha)}</code> : null;
}

export function Stack({ error: { message, stack = '' } }: { error: TestError }): JSX.Element {
  return (
    <pre class="stack" tabIndex={0}>
      {(stack.includes(message) ? stack : `${message}\n${stack}`).trim() || 'No message'}
    </pre>
  );
}

interface EntryProps {
  glyph: JSX.Element;
  title: string;
  subtitle: ComponentChildren;
  side: ComponentChildren;
  /** Stands in for the body while it is folded. */
  teaser?: ComponentChildren;
  startOpen?: boolean;
  children: ComponentChildren;
}

/** A list item that unfolds. Its links stay outside the button, where a screen reader can reach them. */
export function Entry({ glyph, title, subtitle, side, teaser, startOpen = false, children }: EntryProps): JSX.Element {
  const [open, setOpen] = useState(startOpen);
  return (
    <li class="entry">
      <div class="entry-main">
        <button type="button" class="entry-title" aria-expanded={open} onClick={() => setOpen(!open)}>
          {glyph}
          <span>{title}</span>
          <Icon name="chevron" />
        </button>
        <div class="entry-subtitle">{subtitle}</div>
      </div>
      <div class="entry-side">{side}</div>
      {(open || teaser) && <div class={open ? 'entry-body' : 'entry-body teaser'}>{open ? children : teaser}</div>}
    </li>
  );
}

interface TableProps<T> {
  rows: readonly T[];
  first: number;
  columns: Readonly<Record<string, (row: T) => ComponentChildren>>;
}

/** On a narrow screen each row becomes a block whose cells carry their headings. */
export function Table<T>({ rows, first, columns }: TableProps<T>): JSX.Element {
  const [shown, more] = useFirst(rows, first);
  return (
    <>
      <table>
        <thead>
          <tr>
            {Object.keys(columns).map((name) => (
              <th scope="col">{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((row) => (
            <tr>
              {Object.entries(columns).map(([name, cell]) => (
                <td data-heading={name}>{cell(row)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </>
  );
}
