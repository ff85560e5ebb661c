import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { plural } from '../../domain/text.js';
import { CASSETTE_LIBRARY } from '../../ports/cassette-library.js';
import { HEALTH_CHECKS, type Finding } from '../../ports/health-check.js';
import { cassetteFolders, hasCassettes } from '../config/data.js';
import { feature } from '../feature.js';
import type { Setup } from '../setup.js';

function findings(setup: Setup, count: number): Finding[] {
  const { workspace } = setup;
  const warning = (detail: string, remedy: string): Finding => ({
    subject: 'cassettes',
    status: 'warning',
    detail,
    remedy,
  });
  const backups = join(workspace.stateDir, 'cassette-backups');
  const found: Finding = hasCassettes(setup)
    ? { subject: 'cassettes', status: 'ok', detail: plural(count, 'cassette') }
    : warning(
        `${plural(count, 'cassette')} lie too deep to be found at start-up.`,
        'Name their folders under "cassettes" in the config.',
      );
  return [
    ...(count > 0 ? [found] : []),
    ...cassetteFolders(setup)
      .filter((folder) => !existsSync(folder))
      .map((folder) => warning(`${workspace.display(folder)} does not exist.`, 'Correct "cassettes" in the config.')),
    ...(existsSync(backups) ? readdirSync(backups) : []).map((name) =>
      warning(
        'A recording is under way, or was killed.',
        `The cassettes from before it are in ${workspace.display(join(backups, name))}.`,
      ),
    ),
  ];
}

export const cassettes = feature((provide, setup) => {
  provide(CASSETTE_LIBRARY, {}, async () => {
    const { createFileCassetteLibrary } = await import('../../adapters/driven/cassettes/file-library.js');
    return createFileCassetteLibrary(setup.workspace, () => cassetteFolders(setup));
  });

  provide(
    HEALTH_CHECKS,
    { library: CASSETTE_LIBRARY },
    ({ library }) =>
      async () =>
        findings(setup, (await library.list()).length),
  );
});
