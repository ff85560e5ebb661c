import { WhyredError } from '../../domain/errors.js';
import { plural } from '../../domain/text.js';
import { FIXTURE_STORE } from '../../ports/fixture-store.js';
import { HEALTH_CHECKS } from '../../ports/health-check.js';
import { feature } from '../feature.js';

export const fixtures = feature((provide, { config, configuredPath, workspace }) => {
  provide(FIXTURE_STORE, {}, async () => {
    if (config.testDataFile === undefined) {
      throw new WhyredError('config', 'No test data is configured.', 'Set "testDataFile" to a JSON or YAML file.');
    }
    const { createFileFixtureStore } = await import('../../adapters/driven/fixtures/file-fixture-store.js');
    const path = configuredPath(config.testDataFile);
    return createFileFixtureStore(path, workspace.display(path));
  });

  if (config.testDataFile === undefined) return;
  provide(HEALTH_CHECKS, { store: FIXTURE_STORE }, ({ store }) => async () => {
    const entities = [...(await store.entities()).values()];
    const records = entities.reduce((sum, { length }) => sum + length, 0);
    const detail = `${plural(records, 'record')} of ${plural(entities.length, 'entity', 'entities')} in ${config.testDataFile}`;
    return [{ subject: 'test data', status: records > 0 ? 'ok' : 'warning', detail }];
  });
});
