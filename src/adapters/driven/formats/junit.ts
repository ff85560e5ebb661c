import type { Attachment, Attempt, Status, TestCase } from '../../../domain/test-case.js';
import { testCase, together } from './cases.js';
import type { Findings } from './findings.js';
import { child, type XmlElement, type XmlFormat, type XmlHandler } from './format.js';
import { foldRepeats, identify, newSuite, noteProperty, wasCutShort, type Suite } from './junit-dialects.js';
import { failureOf } from './junit-failure.js';
import { ATTACHMENT_MARKER, joined } from './strings.js';
import { fromSeconds } from './time.js';

const FAILURES = new Set(['failure', 'error']);
const FLAKES = new Set(['flakyFailure', 'flakyError']);
const RERUNS = new Set(['rerunFailure', 'rerunError']);
const OUTPUTS = new Set(['system-out', 'system-err', 'system.out', 'system.err']);
const KEEPS = new Set([
  ...FAILURES,
  ...FLAKES,
  ...RERUNS,
  ...OUTPUTS,
  'skipped',
  'stackTrace',
  'properties',
  'property',
]);

export const junit: XmlFormat = {
  name: 'junit',
  recognises: ({ name }) => name === 'testsuites' || name === 'testsuite',
  start,
};

function start(out: Findings): XmlHandler {
  const suites = new Map<XmlElement, Suite>();
  let prologue = '';
  let claimedFailures = 0;
  let interrupted = false;

  function suiteOf(element: XmlElement): Suite {
    let suite = suites.get(element);
    if (!suite) {
      suite = newSuite(element, element.parent && suiteOf(element.parent), prologue, out.cases.length);
      suites.set(element, suite);
    }
    return suite;
  }

  function closeSuite(element: XmlElement): void {
    const { name, timestamp, failures, errors } = element.attributes;
    const suite = suiteOf(element);
    suites.delete(element);
    out.metadata.time(timestamp);
    for (const each of element.children) {
      if (FAILURES.has(each.name)) out.failure(`${name || 'A suite'} failed outside any test`, failureOf(each));
    }
    if (suite.producer && suite.holdsCases) {
      for (const each of foldRepeats(suite, out.cases.splice(suite.firstCase))) out.cases.push(each);
    }
    lendOutput(element, suite, out);
    claimedFailures = Math.max(claimedFailures, (Number(failures) || 0) + (Number(errors) || 0));
    if (element.parent) return;
    out.claimedFailures(claimedFailures);
    if (interrupted) out.interrupted();
  }

  return {
    keeps: KEEPS,
    comment(text) {
      // node:test ends on its totals, which alone show a failed test that has subtests.
      claimedFailures = Math.max(claimedFailures, Number(/^ (?:fail|cancelled) (\d+) $/.exec(text)?.[1] ?? 0));
      const exporter = /org\.testng\.reporters\.(\w{1,40})/.exec(text)?.[1];
      if (exporter) {
        prologue = text;
        out.format = `junit (TestNG's ${exporter})`;
      } else if (out.file.endsWith('TESTS-TestSuites.xml')) out.format = 'junit (Ant aggregate)';
    },
    close(element) {
      const { name, parent } = element;
      if (name === 'testcase') {
        const suite = suiteOf(parent!);
        suite.holdsCases = true;
        // pytest leaves the test in which it was stopped as a case without a name, which looks like a pass.
        const isStub =
          suite.producer === 'pytest' && element.attributes.name === undefined && element.children.length === 0;
        interrupted ||= isStub || wasCutShort(element, suite);
        if (!isStub) out.add(caseOf(element, suite, out));
      } else if (name === 'testsuite' || name === 'testsuites') closeSuite(element);
      else if (name === 'property') {
        const owner = parent!.name === 'properties' ? parent!.parent! : parent!;
        if (owner.name === 'testcase') return;
        const { name: key = '', value = element.text } = element.attributes;
        out.metadata.property(key, value);
        noteProperty(suiteOf(owner), key, value);
      }
    },
  };
}

function caseOf(element: XmlElement, suite: Suite, out: Findings): TestCase {
  const { attributes, children } = element;
  const { classname, name, project } = identify(attributes, suite);
  const durationMs = fromSeconds(attributes.time, suite.time);
  const file = attributes.file ?? suite.file;
  const line = Number(attributes.line ?? attributes.lineno);
  const plain = {
    classname,
    name,
    group: suite.group || classname,
    project,
    file,
    line,
    durationMs,
    status: statedStatus(attributes),
  };
  if (attributes.timestamp) out.metadata.time(attributes.timestamp);
  if (children.length === 0) return testCase(plain);

  const named = (names: ReadonlySet<string>): XmlElement[] => children.filter((each) => names.has(each.name));
  const [failures, flakes, reruns] = [named(FAILURES), named(FLAKES), named(RERUNS)];
  const skipped = child(element, 'skipped');
  const properties = child(element, 'properties')?.children.map(propertyOf) ?? [];
  // node:test lets a to-do fail.
  const isTodo = skipped?.attributes.type === 'todo';
  const failed = !isTodo && (failures.length + reruns.length > 0 || (plain.status === 'failed' && !skipped));
  const status = failed ? 'failed' : skipped ? 'skipped' : flakes.length ? 'flaky' : plain.status;
  const error = together(failures.map(failureOf));
  const own: Attempt = { status: failed ? 'failed' : 'passed', durationMs: durationMs || undefined, error };
  const attempts = [...flakes.map(attemptOf), own, ...reruns.map(attemptOf)];
  const output = joined([element, ...flakes, ...reruns].map(outputOf));
  // Node 20 is slow to add fields after a spread.
  return testCase(
    Object.assign(plain, {
      status,
      error: attempts.findLast((attempt) => attempt.error)?.error,
      attempts,
      output,
      attachments: [
        ...markedAttachments([output, ...failures.flatMap(({ attributes, text }) => [attributes.message, text])], out),
        ...properties
          .filter(([key]) => /^(attachment|screenshot)\d*$/.test(key))
          .map(([, path]) => out.attachment('', path.startsWith('data:') ? '' : path)),
      ],
      skipReason:
        skipped &&
        (skipped.attributes.message ||
          skipped.text ||
          (suite.producer === 'wdio' ? child(element, 'system-err')?.text : '')),
      tags: properties.filter(([key]) => /^(tags?|category)$/i.test(key)).map(([, value]) => value),
    }),
  );
}

function statedStatus({ status, result }: XmlElement['attributes']): Status {
  if (status === undefined && result === undefined) return 'passed';
  const words = `${status ?? ''} ${result ?? ''}`;
  if (
    /\b(fail(ed|ure)?|error(ed)?|broken|timed?[ _-]?out|aborted|cancell?ed|interrupted|crashed|panicked|undefined)\b/i.test(
      words,
    )
  )
    return 'failed';
  return /\b(not[ _-]?(run|executed)|disabled|skip(ped)?|ignored|suppressed|filtered|blocked|inconclusive|pending|untested)\b/i.test(
    words,
  )
    ? 'skipped'
    : 'passed';
}

function propertyOf({ attributes, text }: XmlElement): [string, string] {
  return [attributes.name ?? '', (attributes.value ?? text).trim()];
}

function attemptOf(element: XmlElement): Attempt {
  return { status: 'failed', durationMs: fromSeconds(element.attributes.time) || undefined, error: failureOf(element) };
}

function outputOf({ children }: XmlElement): string {
  return joined(children.filter(({ name }) => OUTPUTS.has(name)).map(({ text }) => text));
}

function markedAttachments(texts: readonly (string | undefined)[], out: Findings): Attachment[] {
  const marked = texts.filter((text) => text?.includes('[[ATTACHMENT|'));
  if (marked.length === 0) return [];
  const paths = marked.flatMap((text) => [...text!.matchAll(ATTACHMENT_MARKER)].map((match) => match[1]!.trim()));
  return [...new Set(paths)].filter(Boolean).map((path) => out.attachment('', path));
}

/** Bazel, Gradle and Ant keep output per suite. It goes to a suite's only failure, when that has none of its own. */
function lendOutput(element: XmlElement, suite: Suite, out: Findings): void {
  const output = outputOf(element);
  if (!output) return;
  const failing = out.cases.slice(suite.firstCase).filter(({ error }) => error);
  if (failing.length !== 1 || failing[0]!.output) return;
  out.cases[out.cases.lastIndexOf(failing[0]!)] = out.slim({ ...failing[0]!, output });
}
