import type { TestCase } from '../../../domain/test-case.js';
import { groupsOf } from '../../../domain/analysis/grouping.js';
import { errorOf, fold, testCase } from './cases.js';
import type { Findings } from './findings.js';
import { ancestor, child, type XmlElement, type XmlFormat } from './format.js';
import { detached, joined } from './strings.js';

interface Invocation {
  readonly result: TestCase;
  /** The method on one instance. */
  readonly method: string;
  readonly parameters: string;
  readonly retried: boolean;
  /** Before version 7 a retried attempt is only a skip that carries its failure. */
  readonly maybeRetried: boolean;
  readonly startedAt: string;
}

const KEEPS = new Set(
  'exception message full-stacktrace short-stacktrace params param value reporter-output line'.split(' '),
);
/** The names that tools give the `<test>` block when the project has no testng.xml. */
const UNNAMED_BLOCK = /^(Surefire|Default|Command line|Gradle|Ant) test$/i;

export const testng: XmlFormat = {
  name: 'testng',
  recognises: ({ name }) => name === 'testng-results',
  start(out) {
    const invocations: Invocation[] = [];
    return {
      keeps: KEEPS,
      // The root repeats every test's output, which can run to millions of lines.
      skips: ({ name, parent }) => name === 'reporter-output' && !parent?.parent,
      close(element) {
        if (element.name === 'suite') out.metadata.time(element.attributes['started-at']);
        else if (element.name === 'test' || !element.parent) {
          for (const each of foldRetries(invocations.splice(0))) out.add(each);
          out.claimedFailures(element.attributes.failed);
        } else if (element.name === 'test-method') {
          const invocation = invocationOf(element, out);
          const { classname, name, status, error } = invocation.result;
          if (element.attributes['is-config'] !== 'true') invocations.push(invocation);
          else if (status === 'failed') out.failure(`The configuration method ${classname}.${name} failed`, error);
        }
      },
    };
  },
};

function invocationOf(element: XmlElement, out: Findings): Invocation {
  const { name = '', status, retried, signature = name, 'test-instance-name': instance } = element.attributes;
  const classname = ancestor(element, 'class')?.attributes.name ?? '';
  const block = ancestor(element, 'test')?.attributes.name ?? '';
  const exception = child(element, 'exception');
  const stack = child(exception, 'full-stacktrace') ?? child(exception, 'short-stacktrace');
  const error = errorOf(child(exception, 'message')?.text, stack?.text, exception?.attributes.class);
  const parameters = joined(child(element, 'params')?.children.map((each) => child(each, 'value')?.text) ?? [], ', ');
  const maybeRetried =
    status === 'SKIP' && retried === undefined && !!error && !/SkipException$/.test(error.type ?? '');
  const result = testCase({
    classname,
    name: instance && instance !== name ? `${name} (${instance})` : name,
    project: UNNAMED_BLOCK.test(block) ? undefined : block,
    group: classname,
    status:
      status === 'PASS' ? 'passed' : status === 'SKIP' && retried !== 'true' && !maybeRetried ? 'skipped' : 'failed',
    durationMs: Number(element.attributes['duration-ms']),
    error,
    output: joined([
      parameters && `Parameters: ${parameters}`,
      ...(child(element, 'reporter-output')?.children.map(({ text }) => text) ?? []),
    ]),
    skipReason: error?.message,
  });
  return {
    result: out.slim(result),
    method: detached(`${classname} ${signature} ${instance}`),
    // Object hashes change between attempts.
    parameters: detached(parameters.slice(0, 1_000).replace(/@[\da-f]{1,8}\b/g, '')),
    retried: retried === 'true',
    maybeRetried,
    startedAt: detached(element.attributes['started-at'] ?? ''),
  };
}

function foldRetries(invocations: readonly Invocation[]): TestCase[] {
  const isEarly = ({ retried, maybeRetried }: Invocation): boolean => retried || maybeRetried;
  return groupsOf(invocations, ({ method }) => method).flatMap((ofMethod) => {
    // Times are in whole seconds, so within one second the attempts go before the result.
    ofMethod.sort((a, b) =>
      a.startedAt === b.startedAt ? +isEarly(b) - +isEarly(a) : a.startedAt < b.startedAt ? -1 : 1,
    );
    const rows = new Set(ofMethod.filter((each) => !isEarly(each)).map(({ parameters }) => parameters));
    const waiting = new Map<string | undefined, Invocation[]>();
    const tests: TestCase[] = [];
    for (const invocation of ofMethod) {
      const { parameters, retried, result } = invocation;
      if (isEarly(invocation)) {
        // A retry whose data was made afresh matches no row, and goes to the next result.
        const row = retried && !rows.has(parameters) ? undefined : parameters;
        if (!waiting.get(row)?.push(invocation)) waiting.set(row, [invocation]);
        continue;
      }
      const earlier = [parameters, undefined].flatMap((row) => waiting.get(row)?.splice(0) ?? []);
      tests.push(fold([...earlier.map((each) => each.result), result]));
    }
    for (const { retried, result } of [...waiting.values()].flat()) {
      tests.push(retried ? result : testCase({ ...result, status: 'skipped', skipReason: result.error?.message }));
    }
    return tests;
  });
}
