import { basename } from 'node:path';
import { codeOf, messageOf } from '../../../domain/errors.js';
import type { Report } from '../../../domain/report.js';
import type { AllureResults } from './allure.js';
import { readContent, readJson, type Peeked } from './content.js';
import { candidacy } from './find.js';
import { Findings } from './findings.js';
import { Foreign, Unrecognised, type RunnerContext } from './format.js';
import { REPORT_FORMATS } from './registry.js';

/** Throws the errors that are not the file's own fault, such as a cancellation. */
type Escalate = (error: unknown) => void;

export function reasonOf(error: unknown): string {
  if (codeOf(error) === 'ENOENT') return 'the file is missing';
  // Readers trust a recognised format's shape, and trip where it is broken.
  return (error as Error).name === 'TypeError' ? 'its structure is not what its format prescribes' : messageOf(error);
}

/** What was read before the error, marked as damaged. */
export function failedReport(out: Findings, error: unknown): Report {
  out.damaged(reasonOf(error));
  // Under a report's name, such as junit.xml, unknown content is a fault. As app.log.gz it is just another file.
  const isOtherFile = error instanceof Unrecognised && candidacy(basename(out.file).replace(/\.gz$/i, '')) !== 'sure';
  return error instanceof Foreign || isOtherFile ? { ...out.report(), foreign: true } : out.report();
}

export async function readPlain(
  file: string,
  content: Peeked,
  escalate: Escalate,
  context?: RunnerContext,
): Promise<Report> {
  const out = new Findings(file);
  try {
    await readContent(content, REPORT_FORMATS, out, context);
    return out.report();
  } catch (error) {
    escalate(error);
    // JSON under such a name is a server's refusal, saved in place of the report.
    const isMisnamed = error instanceof Foreign && /\.(xml|trx|zip)$/i.test(file) && !content.text.startsWith('<');
    return failedReport(out, isMisnamed ? new Error(error.message) : error);
  }
}

export async function addAllurePart(
  results: AllureResults,
  name: string,
  content: Peeked,
  escalate: Escalate,
): Promise<void> {
  results.hasResults ||= name.endsWith('-result.json');
  try {
    if (name.endsWith('.properties')) results.addProperties(content.text);
    else results.addJson(name, await readJson(content.whole));
  } catch (error) {
    escalate(error);
    // A job's script writes executor.json, and no result depends on it.
    if (name !== 'executor.json') results.out.damaged(reasonOf(error), name);
  }
}
