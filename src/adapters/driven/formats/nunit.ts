import type { Status, TestCase, TestError } from '../../../domain/test-case.js';
import { errorOf, testCase } from './cases.js';
import { classOf, withoutClass } from './dotnet-names.js';
import type { Findings } from './findings.js';
import { child, type XmlElement, type XmlFormat } from './format.js';
import { fromSeconds } from './time.js';

const KEEPS = new Set(
  'failure reason message stack-trace output attachments attachment filePath description'.split(' '),
);

/** Version 3 has `test-run` as its root, and version 2 `test-results`. */
export const nunit: XmlFormat = {
  name: 'nunit',
  recognises: ({ name, attributes }) =>
    name === 'test-run' ||
    name === 'test-results' ||
    (name === 'test-suite' && ('result' in attributes || 'success' in attributes)),
  start: (out) => ({
    keeps: KEEPS,
    close(element) {
      const { name, attributes, parent } = element;
      if (name === 'test-case') {
        const test = caseOf(element, out);
        out.add(test);
        // It fails NUnit's own run, even where its result says skipped.
        if (attributes.label === 'Invalid' && test.status === 'skipped')
          out.failure(`${test.name} cannot be run`, failureOf(element));
      } else if (name === 'test-results') out.metadata.time(`${attributes.date} ${attributes.time}`);
      else if (name === 'test-suite' || name === 'test-run') {
        out.metadata.time(attributes['start-time']);
        // An assembly that does not load is a failed suite without tests.
        const isOwnFailure =
          /^(SetUp|TearDown)$/.test(attributes.site ?? '') || (!!parent && attributes.testcasecount === '0');
        if (
          (attributes.result ?? attributes.success) &&
          statusOf(attributes) === 'failed' &&
          (isOwnFailure || !out.showsFailure)
        ) {
          out.failure(
            `${attributes.fullname ?? attributes.name ?? 'The run'} failed outside any test`,
            failureOf(element),
          );
        }
      }
      if (!parent) out.claimedFailures(attributes.failed, attributes.failures, attributes.errors, attributes.invalid);
    },
  }),
};

function statusOf({ result, executed, success }: XmlElement['attributes']): Status {
  if (result === undefined)
    return /false/i.test(executed ?? '') ? 'skipped' : /true/i.test(success ?? '') ? 'passed' : 'failed';
  if (/^(Passed|Success|Warning)$/i.test(result)) return 'passed';
  return /^(Skipped|Ignored|Inconclusive|Explicit)$/i.test(result) ? 'skipped' : 'failed';
}

function failureOf(element: XmlElement): TestError | undefined {
  const failure = child(element, 'failure') ?? child(element, 'reason');
  return errorOf(child(failure, 'message')?.text, child(failure, 'stack-trace')?.text);
}

function caseOf(element: XmlElement, out: Findings): TestCase {
  const { attributes } = element;
  const { name = '', fullname = name } = attributes;
  const classname = fullname.endsWith(`.${name}`)
    ? fullname.slice(0, -name.length - 1)
    : (attributes.classname ?? classOf(fullname));
  const error = failureOf(element);
  return testCase({
    classname,
    name: withoutClass(name, classname),
    group: classname,
    status: statusOf(attributes),
    durationMs: fromSeconds(attributes.duration ?? attributes.time),
    error,
    output: child(element, 'output')?.text,
    attachments: child(element, 'attachments')?.children.map((each) =>
      out.attachment(child(each, 'description')?.text ?? '', child(each, 'filePath')?.text.trim()),
    ),
    skipReason: error?.message,
  });
}
