import { WhyredError } from '../../../domain/errors.js';
import type { Finding } from '../../../ports/health-check.js';
import type { SuiteRunner } from '../../../ports/suite-runner.js';
import { NO_SUITES_REMEDY, type SuiteFinder } from './suite-finder.js';

/** One finding for each suite. */
export async function checkSuites(finder: SuiteFinder, runner: SuiteRunner, signal: AbortSignal): Promise<Finding[]> {
  const faulty = (subject: string, error: unknown): Finding => {
    if (error instanceof WhyredError) return { subject, status: 'error', detail: error.message, remedy: error.remedy };
    throw error;
  };
  try {
    const suites = await finder.list();
    if (suites.length === 0) {
      return [
        { subject: 'suites', status: 'off', detail: 'None is configured or detected.', remedy: NO_SUITES_REMEDY },
      ];
    }
    return await Promise.all(
      suites.map(async (suite) => {
        const subject = `suite ${suite.name}`;
        if (suite.fault) return faulty(subject, suite.fault);
        return runner.check(suite, signal).then(
          (finding) => ({ subject, ...finding }),
          (error: unknown) => faulty(subject, error),
        );
      }),
    );
  } catch (error) {
    return [faulty('suites', error)];
  }
}
