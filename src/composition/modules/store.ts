import { hostname } from 'node:os';
import type { SqlStores } from '../../adapters/driven/history/index.js';
import type { ProjectName } from '../../adapters/driven/history/project-name.js';
import { messageOf, type WhyredError } from '../../domain/errors.js';
import { BUG_LEDGER } from '../../ports/bug-ledger.js';
import { GIT } from '../../ports/git.js';
import { HEALTH_CHECKS, type Finding } from '../../ports/health-check.js';
import { HISTORY_STORE } from '../../ports/history-store.js';
import { BOTH_STORES } from '../../ports/stores.js';
import { token } from '../../ports/token.js';
import { feature } from '../feature.js';
import type { Setup } from '../setup.js';

const IN_USE = token<SqlStores & { readonly project?: ProjectName }>('StoresInUse');

const GUESSED_PROJECT: Finding = {
  subject: 'project',
  status: 'warning',
  detail: 'No git remote names this project, so its history goes by the name of the folder.',
  remedy: 'Set "project" in the config, so that every checkout shares one history.',
};

const adapters = (): Promise<typeof import('../../adapters/driven/history/index.js')> =>
  import('../../adapters/driven/history/index.js');

/** The embedded store moves with its checkout; a team's store holds the marks of many. */
export function checkoutName({ env, workspace }: Setup): string {
  return env.WHYRED_DATABASE_URL ? `${hostname()} ${workspace.root}` : '';
}

export const store = feature((provide, setup) => {
  const { config, env, workspace } = setup;
  const databaseUrl = env.WHYRED_DATABASE_URL;
  if (databaseUrl === undefined) {
    provide(IN_USE, {}, async () => (await adapters()).localStores(workspace));
  } else {
    provide(IN_USE, { git: GIT }, async ({ git }) => {
      const { defaultProject } = await import('../../adapters/driven/history/project-name.js');
      const project = config.project ? { name: config.project } : await defaultProject(workspace.root, git, env);
      return { ...(await (await adapters()).sharedStores(databaseUrl, project.name)), project };
    });
  }
  provide(HISTORY_STORE, { stores: IN_USE }, ({ stores }) => stores.history);
  provide(BUG_LEDGER, { stores: IN_USE }, ({ stores }) => stores.bugs);
  provide(BOTH_STORES, { stores: IN_USE }, async ({ stores }) =>
    databaseUrl === undefined
      ? { local: stores }
      : { local: (await adapters()).localStores(workspace), shared: { ...stores, checkout: checkoutName(setup) } },
  );
  provide(HEALTH_CHECKS, { stores: IN_USE }, ({ stores }) => async () => [
    await stores.inspect().catch((error: WhyredError): Finding => {
      return { subject: 'store', status: 'error', detail: messageOf(error), remedy: error.remedy };
    }),
    ...(stores.project?.guessed ? [GUESSED_PROJECT] : []),
  ]);
});
