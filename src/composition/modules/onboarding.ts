import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { cutToSize, UNCUT } from '../../application/answer.js';
import type { Runtime } from '../../application/runtime.js';
import { CONFIG_FILE } from '../../ports/config-file.js';
import { DEMO_PROJECT, type WithDemoProject } from '../../ports/demo-project.js';
import { CONFIG_NAMES } from '../config/load.js';
import { feature, type Feature } from '../feature.js';

/** `startIn` starts another whyred, on another workspace. */
export function onboarding(startIn: (workspace: string) => Runtime): Feature {
  return feature((provide, { assetsDir, configPath, workspace }) => {
    provide(CONFIG_FILE, {}, () => {
      const path = configPath ?? join(workspace.root, CONFIG_NAMES[0]);
      const $schema = pathToFileURL(join(assetsDir, '../../config/whyred.schema.json')).href;
      return {
        path,
        exists: configPath !== undefined,
        create: (settings) => writeFile(path, `${JSON.stringify({ $schema, ...settings }, null, 2)}\n`, { flag: 'wx' }),
        // Editors start servers with a short PATH and in any folder, so every path is absolute.
        launch: {
          command: process.execPath,
          args: [join(assetsDir, '../index.js'), '--workspace', workspace.root, '--config', path],
        },
      };
    });

    provide(DEMO_PROJECT, {}, (): WithDemoProject => async (work, use) => {
      const dir = await (await import('../../adapters/driven/demo/demo-folder.js')).writeDemoFolder(assetsDir);
      const runtime = startIn(dir);
      const { operations, dispatch } = runtime.current();
      const ask = async (tool: string, input: object): Promise<unknown> =>
        cutToSize(
          await dispatch(
            operations.find((operation) => operation.tool === tool)!,
            input,
            { ...work, origin: 'cli' },
          ),
          UNCUT,
          'cli',
        );
      return use({ dir, ask }).finally(runtime.close);
    });
  });
}
