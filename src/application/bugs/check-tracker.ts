import { messageOf, WhyredError } from '../../domain/errors.js';
import { plural } from '../../domain/text.js';
import type { BugTracker, Drafts } from '../../ports/bug-tracker.js';
import type { Finding, HealthCheck } from '../../ports/health-check.js';
import { canFile } from './deliver.js';

/** `chosen` tells a tracker that was asked for and cannot be used from one that nobody set up. */
export function checkTracker(deps: { tracker: BugTracker; drafts: Drafts }, chosen: boolean): HealthCheck {
  const { tracker, drafts } = deps;
  return async (signal) => {
    const saved = (await drafts.list()).length;
    const finding = (status: Finding['status'], detail: string, remedy?: string): Finding[] => [
      {
        subject: 'bug tracker',
        status,
        detail: saved > 0 ? `${detail} ${plural(saved, 'draft')} saved.` : detail,
        remedy,
      },
    ];
    if (!canFile(deps)) {
      const remedy =
        tracker === drafts ? undefined : `To file them in ${tracker.name}, set ${tracker.lacks.join(', ')}.`;
      return finding(chosen && remedy ? 'warning' : 'ok', 'Bugs are saved as drafts.', remedy);
    }
    try {
      const project = await tracker.open({ signal, progress: () => {}, note: () => {} });
      await project.find(['0'.repeat(16)]);
      return finding(
        'ok',
        `Bugs go to ${project.id}.`,
        saved > 0 ? 'File the drafts with "whyred bug --drafts".' : undefined,
      );
    } catch (error) {
      return finding('error', messageOf(error), error instanceof WhyredError ? error.remedy : undefined);
    }
  };
}
