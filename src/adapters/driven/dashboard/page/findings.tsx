import type { JSX } from 'preact';
import { findingsOf, VERDICT_TITLES, VERDICTS, type Finding } from '../../../../domain/health/health-report.js';
import { standingOf, type Standing, runName } from '../../../../domain/health/standing.js';
import { runLabel } from '../../../../domain/run.js';
import { percent, shortCommit } from '../../../../domain/text.js';
import type { Suite } from './data.js';
import { Glyph } from './marks.js';
import { Bug, Card, Commit, count, Entry, Nothing, Outside, Stack, TestLink, TestList, useFirst } from './parts.js';
import type { Filter } from './view.js';

const WITHOUT_FINDINGS: Readonly<Partial<Record<Standing, string>>> = {
  red: 'The failure lies outside any test: see the message above.',
  incomplete: 'No test failure was recorded, but the run is incomplete: tests that did not report may be failing.',
};

type Located = Finding & { readonly suite: string };

interface EntryProps {
  finding: Located;
  /** How many lines of evidence show while it is folded. */
  evidenceShown?: number;
  startOpen?: boolean;
}

export function FindingEntry({ finding, evidenceShown = 0, startOpen }: EntryProps): JSX.Element {
  const { verdict, error, tests, suite, firstBad, lastGood, suspect, bug } = finding;
  const evidence = [
    suspect && `Likeliest commit: ${shortCommit(suspect.sha)} “${suspect.subject}” by ${suspect.author}.`,
    ...finding.evidence,
    firstBad &&
      `First bad: ${runLabel(firstBad)}. Last good: ${lastGood ? runLabel(lastGood) : 'none recorded'}. Confidence: ${percent(finding.confidence)}.`,
    !bug && finding.draftTitle && `Draft bug title: ${finding.draftTitle}`,
  ].flatMap((line) => (line ? <li>{line}</li> : []));
  return (
    <Entry
      glyph={<Glyph mark={verdict} />}
      title={finding.title}
      teaser={evidenceShown > 0 && <ul class="evidence">{evidence.slice(0, evidenceShown)}</ul>}
      startOpen={startOpen}
      subtitle={
        <>
          <TestLink suite={suite} id={tests[0]!} />
          {tests.length > 1 && <span class="chip">+{count(tests.length - 1)}</span>}
        </>
      }
      side={
        <>
          {firstBad ? (
            <span>
              since <Outside url={firstBad.url}>{runName(firstBad)}</Outside>
            </span>
          ) : (
            verdict !== 'undecided' && <span>{percent(finding.confidence)} sure</span>
          )}
          <span>
            <Commit sha={suspect?.sha ?? firstBad?.commit} /> {bug && <Bug bug={bug} />}
            {!bug && verdict === 'regression' && <span class="chip">no bug filed</span>}
          </span>
        </>
      }
    >
      <ul class="evidence">{evidence}</ul>
      {tests.length > 1 && <TestList suite={suite} ids={tests} />}
      <Stack error={error} />
    </Entry>
  );
}

interface ListProps {
  findings: readonly Located[];
  first: number;
  evidenceShown: number;
}

function VerdictList({ findings, first, evidenceShown }: ListProps): JSX.Element {
  const [shown, more] = useFirst(findings, first);
  return (
    <div class="verdict-list">
      <div class="group-head">
        <h3>{VERDICT_TITLES[findings[0]!.verdict]}</h3>
        {more}
      </div>
      <ul>
        {shown.map((finding) => (
          <FindingEntry key={`${finding.suite} ${finding.tests[0]}`} finding={finding} evidenceShown={evidenceShown} />
        ))}
      </ul>
    </div>
  );
}

/** About this many entries fit beside the trends. */
const ROOM = 7;

export function Findings({ suites, filter }: { suites: readonly Suite[]; filter: Filter }): JSX.Element {
  const standing = standingOf(suites);
  const lists = VERDICTS.map((verdict) =>
    findingsOf(suites, verdict).filter(({ tests, error, bug, firstBad }) =>
      filter.accepts(verdict, tests, error.type, error.message, bug?.key, firstBad?.commit),
    ),
  ).filter((findings) => findings.length > 0);
  // Each verdict gets one entry, and the gravest get the room that is left.
  let spare = ROOM - lists.length;
  const firsts = lists.map(({ length }) => {
    const extra = Math.min(spare, length - 1);
    spare -= extra;
    return 1 + extra;
  });
  const evidenceShown = Math.min(4, Math.floor((2 * spare) / (ROOM - spare)));
  return (
    <Card id="findings" title={standing === 'red' ? 'Why it is red' : 'Failures'}>
      {lists.map((findings, i) => (
        <VerdictList key={findings[0]!.verdict} findings={findings} first={firsts[i]!} evidenceShown={evidenceShown} />
      ))}
      {lists.length === 0 && <Nothing filtered={filter.active}>{WITHOUT_FINDINGS[standing] ?? ''}</Nothing>}
    </Card>
  );
}
