import * as z from 'zod';
import { messageOf, WhyredError } from '../../domain/errors.js';
import { plural } from '../../domain/text.js';
import { HEALTH_CHECKS, type Finding } from '../../ports/health-check.js';
import { MASK } from '../../ports/workspace.js';
import { table, toned } from '../doc.js';
import { defineOperation } from '../operation.js';

const WORST_FIRST = ['error', 'warning', 'ok', 'off'];
const TONES = { error: 'bad', warning: 'warn', ok: 'good', off: 'muted' } as const;

function findingOf(error: unknown): Finding[] {
  const known = error instanceof WhyredError ? error : undefined;
  return [{ subject: known?.kind ?? 'check', status: 'error', detail: messageOf(error), remedy: known?.remedy }];
}

export const getDoctorReport = defineOperation({
  tool: 'get_doctor_report',
  command: 'doctor',
  toolset: 'history',
  title: 'Check the set-up',
  description: 'Check the config, report folders, runners and store, and say what turns on hidden tools.',
  effect: 'read',
  input: () => z.strictObject({}),
  example: 'doctor',
  needs: { checks: HEALTH_CHECKS, mask: MASK },
  list: 'checks',
  async run(_input, { checks, mask }, call) {
    const findings = (await Promise.all(checks.map((check) => check(call.signal).catch(findingOf))))
      .flat()
      .map((finding) => ({ ...finding, detail: mask(finding.detail) }))
      .sort((a, b) => WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status));
    const [errors, warnings] = ['error', 'warning'].map(
      (kind) => findings.filter(({ status }) => status === kind).length,
    ) as [number, number];
    return {
      summary:
        errors + warnings === 0
          ? 'The set-up is sound.'
          : `The set-up has ${plural(errors, 'error')} and ${plural(warnings, 'warning')}.`,
      errors,
      warnings,
      checks: findings,
    };
  },
  tone: ({ errors, warnings }) => (errors > 0 ? 'bad' : warnings > 0 ? 'warn' : 'good'),
  exitCode: ({ errors }) => (errors > 0 ? 2 : 0),
  render: ({ checks }) => [
    table(
      ['Status', 'Check', 'Detail'],
      checks.map(({ status, subject, detail, remedy }) => [
        toned(TONES[status], status),
        subject,
        [detail, toned('info', remedy ? ` ${remedy}` : '')],
      ]),
    ),
  ],
});
