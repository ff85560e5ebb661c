import type { TestError } from '../../../domain/test-case.js';
import { errorOf, testCase } from './cases.js';
import { classOf, withoutClass } from './dotnet-names.js';
import { child, type XmlElement, type XmlFormat } from './format.js';
import { fromSeconds } from './time.js';

const KEEPS = new Set('failure reason message stack-trace output traits trait'.split(' '));

export const xunitNet: XmlFormat = {
  name: 'xunit-net',
  // Maven's assembly descriptors and Windows manifests also have `assembly` as their root.
  recognises: ({ name, attributes }) => name === 'assemblies' || (name === 'assembly' && 'total' in attributes),
  start: (out) => ({
    keeps: KEEPS,
    close(element) {
      const { name = '', type, result = '', time, ...more } = element.attributes;
      // Version 1 puts a fixture's failure under its class.
      const isOutside = element.name === 'error' || (element.name === 'class' && child(element, 'failure'));
      if (element.name === 'assembly') {
        out.metadata.time(more['start-rtf'] ?? `${more['run-date']} ${more['run-time']}`);
        out.claimedFailures(more.failed, more.errors);
      } else if (isOutside)
        out.failure(`${name || 'xUnit.net'} failed outside any test (${type ?? 'error'})`, failureOf(element));
      else if (element.name === 'test') {
        const classname = type ?? classOf(name);
        const reason = child(element, 'reason');
        out.add(
          testCase({
            classname,
            name: withoutClass(name, classname),
            group: classname,
            file: more['source-file'],
            line: Number(more['source-line']),
            status: /^Pass$/i.test(result) ? 'passed' : /^(Skip|NotRun)$/i.test(result) ? 'skipped' : 'failed',
            durationMs: fromSeconds(time),
            error: failureOf(element),
            output: child(element, 'output')?.text,
            skipReason: (child(reason, 'message') ?? reason)?.text,
            tags: child(element, 'traits')?.children.flatMap(
              ({ attributes }) => (attributes.name === 'Category' && attributes.value) || [],
            ),
          }),
        );
      }
    },
  }),
};

function failureOf(element: XmlElement): TestError | undefined {
  const failure = child(element, 'failure');
  return errorOf(
    child(failure, 'message')?.text,
    child(failure, 'stack-trace')?.text,
    failure?.attributes['exception-type'],
  );
}
