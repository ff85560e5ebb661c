import * as z from 'zod';
import { refOf, runLabel } from '../../../domain/run.js';
import { duration, plural } from '../../../domain/text.js';
import { HISTORY_STORE } from '../../../ports/history-store.js';
import { WORKSPACE } from '../../../ports/workspace.js';
import { common } from '../../arguments.js';
import { code, fields, heading, list, toned } from '../../doc.js';
import { defineOperation } from '../../operation.js';
import { HISTORY_READER } from '../history-reader.js';
import { findTest } from './find-test.js';
import { errorLine } from './run-view.js';

const DID = { passed: 'passed', failed: 'failed', skipped: 'was skipped', flaky: 'passed on a retry' };

export const getFailureDetails = defineOperation({
  tool: 'get_failure_details',
  command: 'failure',
  toolset: 'history',
  title: 'Show one failure in full',
  description: "A test's latest failure: message, stack, output, attempts and attachments.",
  effect: 'read',
  input: () => z.strictObject({ testName: common.testName, suite: common.suite, run: common.run }),
  positionals: ['testName'],
  example: 'failure "applies a coupon"',
  needs: { reader: HISTORY_READER, store: HISTORY_STORE, workspace: WORKSPACE },
  async run({ testName, ...selection }, deps, call) {
    await deps.reader.refresh(call);
    const { run, result, others } = await findTest(deps, selection, testName, { anyFailing: true });
    const latest = await findTest(deps, { ...selection, suite: run.suite }, result.id, { lastFailure: false });
    const since =
      latest.run.id === run.id ? '' : ` Since then it ${DID[latest.result.status]} in ${runLabel(latest.run)}.`;
    const also =
      others.length > 0
        ? ` ${plural(others.length, 'other failing test matches', 'other failing tests match')} too.`
        : '';
    const { id, status, error, file, line, attempts, attachments, output, skipReason } = result;
    return {
      summary: `${id} ${DID[status]} in ${runLabel(run)}${error ? `: ${errorLine(error).replace(/\.$/, '')}` : ''}.${since}${also}`,
      id,
      status,
      run: refOf(run),
      file: file && deps.workspace.display(file),
      line,
      durationMs: Math.round(result.durationMs),
      type: error?.type,
      message: error?.message,
      stack: error?.stack,
      output,
      skipReason,
      attempts: attempts?.map(({ status, durationMs, error }) => ({
        status,
        durationMs,
        message: error && errorLine(error),
      })),
      attachments,
      otherMatches: others.length > 0 ? others : undefined,
    };
  },
  tone: ({ status }) => (status === 'failed' ? 'bad' : status === 'passed' ? 'good' : 'warn'),
  render: (result) => [
    fields({
      Suite: result.run.suite,
      File: result.file && `${result.file}${result.line ? `:${result.line}` : ''}`,
      Time: duration(result.durationMs),
      Type: result.type,
      Reason: result.skipReason,
      Link: result.run.url,
    }),
    code([result.stack?.includes(result.message ?? '') ? '' : result.message, result.stack].filter(Boolean).join('\n')),
    heading('Attempts'),
    list(
      (result.attempts ?? []).map(({ status, message }) => [
        toned(status === 'passed' ? 'good' : 'bad', status),
        message ? ` – ${message}` : '',
      ]),
    ),
    heading('Attachments'),
    list((result.attachments ?? []).map(({ name, path }) => (path ? `${name}: ${path}` : name))),
    heading('Output'),
    code(result.output ?? ''),
    heading('Also matching'),
    list(result.otherMatches ?? []),
  ],
});
