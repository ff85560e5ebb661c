import { errorOf, retried, testCase } from './cases.js';
import { listOf, textOf, type Json, type JsonFormat } from './format.js';
import { projectPath } from './script-paths.js';

const HOOK = /^"(?:before|after) (?:all|each)" hook/;

export const mocha: JsonFormat = {
  name: 'mocha-json',
  recognises: (json) => json.stats && [json.passes, json.failures, json.pending].every(Array.isArray),
  read(json, out, context) {
    out.metadata.time(json.stats.start);
    // `tests` lacks failed hooks, and cannot tell a pending test from a passed one.
    for (const [list, result] of [
      ['passes', 'passed'],
      ['failures', 'failed'],
      ['pending', 'skipped'],
    ] as const) {
      for (const test of listOf(json[list])) {
        const [title, fullTitle] = [textOf(test.title), textOf(test.fullTitle)];
        const error = errorOf(textOf(test.err?.message), textOf(test.err?.stack), textOf(test.err?.name));
        if (result === 'failed' && HOOK.test(title)) {
          out.failure(`${fullTitle} failed`, error);
          continue;
        }
        const retries = result === 'skipped' ? 0 : Number(test.currentRetry) || 0;
        const durationMs = Number(test.duration) || 0;
        const file = projectPath(textOf(test.file), context.root);
        out.add(
          testCase({
            // As mocha-junit-reporter names them.
            classname: title,
            name: fullTitle,
            group: file || parentTitle(test),
            file,
            status: result === 'passed' && retries > 0 ? 'flaky' : result,
            durationMs,
            error,
            attempts: retried(retries, [], { status: result === 'failed' ? result : 'passed', durationMs, error }),
            selector: context.selectorOf?.({ file: textOf(test.file), titles: [fullTitle], raw: test }),
          }),
        );
      }
    }
    out.claimedFailures(json.stats.failures);
  },
};

function parentTitle({ title, fullTitle }: Json): string {
  return textOf(fullTitle).slice(0, -textOf(title).length);
}
