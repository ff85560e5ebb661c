import type { Status, TestCase, TestError } from '../../../domain/test-case.js';
import { errorOf, fold, testCase } from './cases.js';
import { textOf, type Json, type LineFormat } from './format.js';
import { appended } from './strings.js';

interface Package {
  readonly attempts: Map<string, TestCase[]>;
  /** The output so far of each test that has started and not ended. */
  readonly running: Map<string, string>;
  /** A parent that says nothing of its own failed for its subtest's reason. */
  readonly subtestErrors: Map<string, TestError>;
  output: string;
  ending?: Status;
}

const ENDINGS = new Map<unknown, Status>([
  ['pass', 'passed'],
  ['bench', 'passed'],
  ['fail', 'failed'],
  ['build-fail', 'failed'],
  ['skip', 'skipped'],
]);
export const GO_FRAMING = /^[ \t]*(?:=== (?:RUN|PAUSE|CONT|NAME)|--- (?:PASS|FAIL|SKIP):) .*\n?/gm;

export const goTest: LineFormat = {
  name: 'go-test-json',
  recognises: (head) =>
    /^\{(?:"\w+": ?"[^"\n]*", ?){0,3}"Action": ?"(?:start|run|output|pass|fail|skip|build-\w+)"/m.test(head),
  start(out) {
    const packages = new Map<string, Package>();
    let isCut = false;

    function finish(classname: string, state: Package, name: string, status: Status, seconds = 0, note = ''): void {
      const output = status === 'passed' ? '' : (state.running.get(name) ?? '').replace(GO_FRAMING, '');
      const error = failureOf(output || note) ?? state.subtestErrors.get(name);
      const result = out.slim(
        testCase({ classname, name, group: classname, status, durationMs: seconds * 1000, error, skipReason: output }),
      );
      if (result.error && name.includes('/'))
        state.subtestErrors.set(name.slice(0, name.lastIndexOf('/')), result.error);
      state.subtestErrors.delete(name);
      state.running.delete(name);
      if (!state.attempts.get(name)?.push(result)) state.attempts.set(name, [result]);
    }

    function failUnfinished(classname: string, state: Package): void {
      for (const name of state.running.keys()) {
        // A benchmark that logs nothing has no ending of its own.
        const status = state.ending === 'passed' && name.startsWith('Benchmark') ? 'passed' : 'failed';
        finish(
          classname,
          state,
          name,
          status,
          0,
          /^panic: [^]*/m.exec(state.output)?.[0] ?? 'The test started and never ended.',
        );
      }
    }

    function take(event: Json): void {
      const classname = packageIn(event.Package ?? event.ImportPath);
      const [name, ending] = [textOf(event.Test), ENDINGS.get(event.Action)];
      let state = packages.get(classname);
      if (!state) {
        packages.set(
          classname,
          (state = { attempts: new Map(), running: new Map(), subtestErrors: new Map(), output: '' }),
        );
        out.metadata.time(event.Time);
      }
      if (event.Action === 'start' || event.Action === 'run') state.ending = undefined;
      // Warnings from the build of a dependency are not a package under test.
      if (event.Action === 'build-output') state.ending ??= 'skipped';
      if (event.Action === 'run') state.running.set(name, '');
      else if (ending && name) finish(classname, state, name, ending, Number(event.Elapsed) || 0);
      else if (ending) {
        const unbuilt = event.FailedBuild && packages.get(packageIn(event.FailedBuild));
        if (unbuilt && unbuilt !== state) {
          state.output = unbuilt.output;
          unbuilt.ending = 'skipped';
        }
        state.output ||= textOf(event.Output);
        state.ending = ending;
        failUnfinished(classname, state);
      } else if (state.running.has(name))
        state.running.set(name, appended(state.running.get(name)!, textOf(event.Output)));
      else state.output = appended(state.output, textOf(event.Output));
    }

    return {
      line(text) {
        // Older releases of Go write this line as it is, and no event for the package.
        const unbuilt = /^FAIL\s+(\S+) \[(?:build|setup) failed\]/.exec(text);
        if (unbuilt) take({ Action: 'fail', Package: unbuilt[1], Output: text });
        if (!text.startsWith('{')) return;
        let event: Json;
        try {
          event = JSON.parse(text);
        } catch {
          isCut = true;
          return;
        }
        isCut = false;
        if (event.Action) take(event);
      },
      end() {
        for (const [classname, state] of packages) {
          isCut ||= !state.ending;
          failUnfinished(classname, state);
          const tests = [...state.attempts.values()].flatMap((tries) =>
            tries.some(({ error }) => error) ? fold(tries) : tries,
          );
          for (const each of tests) out.add(each);
          if (state.ending === 'failed' && !tests.some(({ status }) => status === 'failed')) {
            out.failure(
              `The package ${classname} failed with no failing test`,
              failureOf(state.output.replace(/^# .*\n/, '')),
            );
          }
        }
        if (isCut) throw new Error('the stream of events is cut off before its end');
      },
    };
  },
};

/** A build names its package as "shop [shop.test]". */
function packageIn(importPath: unknown): string {
  return textOf(importPath).split(' ')[0]!;
}

function failureOf(output: string): TestError | undefined {
  return errorOf(/^panic: .*/m.exec(output)?.[0] ?? output.slice(0, 2_000), output);
}
