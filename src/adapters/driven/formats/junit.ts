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
  let last: { readonly element: XmlElement; readonly suite: Suite } | undefined;
  let prologue = '';
  let claimedFailures = 0;
  let interrupted = false;

  function suiteOf(element: XmlElement): Suite {
    if (last?.element !== element) last = { element, suite: suites.getOrInsertComputed(element, openSuite) };
    return last.suite;
  }

  function openSuite(element: XmlElement): Suite {
    return newSuite(element, element.parent && suiteOf(element.parent), prologue, out.cases.length);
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
  const line = Number(attributes.line ?? attributes.lineno ?? 0);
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
  return children.length === 0 ? testCase(plain) : withChildren(plain, element, suite, out);
}

/** Apart from `caseOf`, which V8 then optimises in a tenth of the time. */
function withChildren(plain: TestCase, element: XmlElement, suite: Suite, out: Findings): TestCase {
  const skipped = child(element, 'skipped');
  const properties = child(element, 'properties')?.children.map(propertyOf);
  const failures = named(element, FAILURES);
  const [flakes, reruns] = [named(element, FLAKES), named(element, RERUNS)];
  // node:test lets a to-do fail.
  const isTodo = skipped?.attributes.type === 'todo';
  const failed = !isTodo && (failures.length + reruns.length > 0 || (plain.status === 'failed' && !skipped));
  const error = failures.length > 1 ? together(failures.map(failureOf)) : failures[0] && failureOf(failures[0]);
  const own: Attempt = { status: failed ? 'failed' : 'passed', durationMs: plain.durationMs || undefined, error };
  const retried = flakes.length + reruns.length > 0;
  const attempts = retried ? [...flakes.map(attemptOf), own, ...reruns.map(attemptOf)] : undefined;
  const output = retried ? joined([element, ...flakes, ...reruns].map(outputOf)) : outputOf(element);
  return testCase({
    ...plain,
    status: failed ? 'failed' : skipped ? 'skipped' : flakes.length ? 'flaky' : plain.status,
    error: attempts ? attempts.findLast((attempt) => attempt.error)?.error : error,
    attempts,
    output,
    attachments: attachmentsOf(output, failures, properties, out),
    skipReason: skipped && skipReasonOf(skipped, suite),
    tags: properties?.filter(([key]) => /^(tags?|category)$/i.test(key)).map(([, value]) => value),
  });
}

function named({ children }: XmlElement, names: ReadonlySet<string>): XmlElement[] {
  const found: XmlElement[] = [];
  for (const each of children) if (names.has(each.name)) found.push(each);
  return found;
}

function skipReasonOf({ attributes, text, parent }: XmlElement, suite: Suite): string | undefined {
  return attributes.message || text || (suite.producer === 'wdio' ? child(parent!, 'system-err')?.text : undefined);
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

function outputOf(element: XmlElement): string {
  const outputs = named(element, OUTPUTS);
  return outputs.length === 0 ? '' : joined(outputs.map(({ text }) => text));
}

function attachmentsOf(
  output: string,
  failures: readonly XmlElement[],
  properties: readonly [string, string][] | undefined,
  out: Findings,
): Attachment[] | undefined {
  let texts = output;
  for (const { attributes, text } of failures) texts += `\n${attributes.message ?? ''}\n${text}`;
  if (!properties && !texts.includes('[[ATTACHMENT|')) return undefined;
  const marked = new Set([...texts.matchAll(ATTACHMENT_MARKER)].map((match) => match[1]!.trim()).filter(Boolean));
  const listed = (properties ?? [])
    .filter(([key]) => /^(attachment|screenshot)\d*$/.test(key))
    .map(([, path]) => (path.startsWith('data:') ? '' : path));
  return [...marked, ...listed].map((path) => out.attachment('', path));
}

/** Bazel, Gradle and Ant keep output per suite. It goes to a suite's only failure, when that has none of its own. */
function lendOutput(element: XmlElement, suite: Suite, out: Findings): void {
  const output = outputOf(element);
  if (!output) return;
  const failing = out.cases.slice(suite.firstCase).filter(({ error }) => error);
  if (failing.length !== 1 || failing[0]!.output) return;
  out.cases[out.cases.lastIndexOf(failing[0]!)] = out.slim({ ...failing[0]!, output });
}
