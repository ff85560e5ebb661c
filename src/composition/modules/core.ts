import { join } from 'node:path';
import { GATE_SETTINGS } from '../../application/checkout/gate.js';
import { createHistoryReader, HISTORY_READER } from '../../application/history/history-reader.js';
import { INTAKE } from '../../application/history/intake/intake.js';
import { TOOLSETS } from '../../application/operation.js';
import type { Policy } from '../../application/policy.js';
import type { Runtime } from '../../application/runtime.js';
import type { WhyredError } from '../../domain/errors.js';
import type { Mask } from '../../domain/secrets.js';
import { GIT } from '../../ports/git.js';
import { HEALTH_CHECKS, type Finding } from '../../ports/health-check.js';
import { HISTORY_STORE } from '../../ports/history-store.js';
import { LOGGER, type Logger } from '../../ports/logger.js';
import { QUARANTINE_STORE } from '../../ports/quarantine-store.js';
import { TURNS } from '../../ports/turns.js';
import type { Work } from '../../ports/work.js';
import { MASK, WORKSPACE } from '../../ports/workspace.js';
import { ciJob } from '../config/ci-variables.js';
import { feature, type Feature } from '../feature.js';
import type { Setup } from '../setup.js';

/** What exists before the container does, because listing tools must not wait for it. */
export interface Basics {
  readonly logger: Logger;
  readonly mask: Mask;
  readonly policy: Policy;
  readonly fault?: WhyredError;
  startIn(workspace: string): Runtime;
}

function setupFindings({ configPath, workspace }: Setup, { policy, fault }: Basics): Finding[] {
  const off = TOOLSETS.filter((toolset) => policy.remedyIfOff(toolset));
  const on = TOOLSETS.filter((toolset) => !off.includes(toolset));
  return [
    { subject: 'workspace', status: 'ok', detail: workspace.root },
    fault
      ? { subject: 'config', status: 'error', detail: fault.message, remedy: fault.remedy }
      : {
          subject: 'config',
          status: 'ok',
          detail: configPath ? workspace.display(configPath) : 'None; suites and reports are detected.',
        },
    {
      subject: 'toolsets',
      status: 'ok',
      detail: `On: ${on.join(', ')}${policy.readOnly ? ' (read-only tools only)' : ''}.`,
    },
    ...off.map((toolset): Finding => ({
      subject: `toolset ${toolset}`,
      status: 'off',
      detail: 'Hidden.',
      remedy: policy.remedyIfOff(toolset),
    })),
  ];
}

export function core(basics: Basics): Feature {
  return feature((provide, setup) => {
    provide(WORKSPACE, {}, () => setup.workspace);
    provide(MASK, {}, () => basics.mask);
    provide(LOGGER, {}, () => basics.logger);
    const { config, workspace } = setup;
    const quarantineFile = (): string =>
      setup.configuredPath(config.quarantineFile ?? join(workspace.root, 'whyred.quarantine.json'));
    provide(GIT, {}, async () =>
      (await import('../../adapters/driven/git/git.js')).createGit(workspace.root, [quarantineFile()]),
    );
    provide(QUARANTINE_STORE, {}, async () =>
      (await import('../../adapters/driven/quarantine/quarantine-file.js')).createQuarantineFile(
        quarantineFile(),
        workspace,
      ),
    );
    provide(TURNS, {}, async () => {
      const { takeTurn } = await import('../../adapters/driven/runners/turns.js');
      return async <T>(subject: string, work: Work, task: () => Promise<T>) =>
        takeTurn(await workspace.ensureStateDir('locks'), subject, work, task, `change to ${subject}`);
    });
    provide(GATE_SETTINGS, {}, () => ({
      configuredSuites: (config.suites ?? []).map(({ name }) => name),
      ci: ciJob(setup.env) ?? {},
    }));
    provide(HISTORY_READER, { store: HISTORY_STORE, intake: INTAKE }, createHistoryReader);
    provide(HEALTH_CHECKS, {}, () => async () => setupFindings(setup, basics));
  });
}
