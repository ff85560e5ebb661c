import type { Status, TestCase } from '../../../domain/test-case.js';
import { firstLine } from '../../../domain/text.js';
import { errorOf, testCase } from './cases.js';
import { withoutClass } from './dotnet-names.js';
import type { Findings } from './findings.js';
import { child, type XmlElement, type XmlFormat } from './format.js';
import { detached, joined } from './strings.js';

const KEEPS = new Set('Output ErrorInfo Message StackTrace StdOut StdErr ResultFiles ResultFile Text'.split(' '));
const PASSES = /^(Passed|PassedButRunAborted|Completed|Warning)$/;
const SKIPS = /^(NotExecuted|NotRunnable|Inconclusive|Pending)$/;

function statusOf(outcome = ''): Status {
  return PASSES.test(outcome) ? 'passed' : SKIPS.test(outcome) ? 'skipped' : 'failed';
}

export const trx: XmlFormat = {
  name: 'trx',
  // CppUnit's root has the same name, and no attributes.
  recognises: ({ name, attributes }) =>
    name === 'TestRun' && !!(attributes.xmlns?.includes('TeamTest') ?? attributes.id),
  start(out) {
    const classes = new Map<string, string>();
    const testIds: string[] = [];
    /** Results that hold others, and whether any of those failed. */
    const containers = new Map<XmlElement, boolean>();
    let runError = '';
    let runOutcome = 'Completed';
    let counters: XmlElement['attributes'] = {};

    function closeResult(element: XmlElement): void {
      const result = caseOf(element, out);
      const innerFailed = containers.get(element);
      containers.delete(element);
      if (innerFailed === undefined) {
        out.add(result);
        testIds.push(detached(element.attributes.testId ?? ''));
      } else if (result.error && !innerFailed && element.attributes.outcome)
        out.failure(`${result.name} failed outside its rows`, result.error);
      const container = element.parent!.name === 'InnerResults' && element.parent!.parent;
      if (container) containers.set(container, !!(containers.get(container) || result.error));
    }

    function closeRun(): void {
      // Definitions may come after the results.
      const first = out.cases.length - testIds.length;
      for (const [i, testId] of testIds.splice(0).entries()) {
        const at = first + i;
        const classname = classes.get(testId) ?? '';
        out.cases[at] = testCase({
          ...out.cases[at]!,
          classname,
          group: classname,
          name: withoutClass(out.cases[at]!.name, classname),
        });
      }
      if (/test run was aborted/i.test(runError)) out.problem('crashed', firstLine(runError), errorOf(runError));
      else if (
        /^(Aborted|Timeout|InProgress|Disconnected)$/.test(runOutcome) ||
        (statusOf(runOutcome) === 'failed' && !out.showsFailure)
      ) {
        out.failure(`The test run ended as "${runOutcome}"`, errorOf(runError));
      }
      out.claimedFailures(counters.failed, counters.error, counters.timeout, counters.aborted);
    }

    return {
      keeps: KEEPS,
      close(element) {
        const { name, attributes, parent } = element;
        if (!parent) closeRun();
        else if (parent.name === 'Results' || parent.name === 'InnerResults') closeResult(element);
        else if (name === 'TestMethod')
          classes.set(detached(parent.attributes.id ?? ''), detached(attributes.className?.split(', ')[0] ?? ''));
        else if (name === 'Times') out.metadata.time(attributes.start);
        else if (name === 'RunInfo' && attributes.outcome === 'Error') runError = child(element, 'Text')?.text ?? '';
        else if (name === 'Counters' && parent.name === 'ResultSummary') counters = attributes;
        else if (name === 'ResultSummary') runOutcome = attributes.outcome ?? runOutcome;
      },
    };
  },
};

function caseOf(element: XmlElement, out: Findings): TestCase {
  const { testName = '', outcome, duration = '' } = element.attributes;
  const output = child(element, 'Output');
  const info = child(output, 'ErrorInfo');
  const message = child(info, 'Message')?.text;
  const [, days = 0, hours = 0, minutes = 0, seconds = 0] = /^(?:(\d+)\.)?(\d+):(\d+):([\d.]+)$/.exec(duration) ?? [];
  return testCase({
    classname: '',
    name: testName,
    group: '',
    status: statusOf(outcome),
    durationMs: (((+days * 24 + +hours) * 60 + +minutes) * 60 + +seconds) * 1000,
    error:
      errorOf(message, child(info, 'StackTrace')?.text) ??
      (outcome ? errorOf(`The outcome is "${outcome}".`) : undefined),
    output: joined([child(output, 'StdOut')?.text, child(output, 'StdErr')?.text]),
    attachments: child(element, 'ResultFiles')?.children.map(({ attributes }) => out.attachment(attributes.path ?? '')),
    skipReason: message,
  });
}
