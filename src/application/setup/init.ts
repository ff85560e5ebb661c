import * as z from 'zod';
import { plural } from '../../domain/text.js';
import { CONFIG_FILE } from '../../ports/config-file.js';
import { WORKSPACE } from '../../ports/workspace.js';
import { defineOperation } from '../operation.js';
import { NO_SUITES_REMEDY } from '../suites/running/suite-finder.js';
import { SUITE_SERVICE } from '../suites/running/suite-service.js';

const shellWord = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

export const init = defineOperation({
  command: 'init',
  toolset: 'history',
  title: 'Write a config and print the editor entries',
  description:
    'Write whyred.config.json with the detected suites, unless there is one, and print the entry for each editor.',
  effect: 'save',
  input: () => z.strictObject({}),
  example: 'init',
  needs: { file: CONFIG_FILE, suites: SUITE_SERVICE, workspace: WORKSPACE },
  async run(_input, { file, suites, workspace }, call) {
    const found = (await suites.list()).map(({ name, runner, command, cwd, junitReport, setup }) => {
      const folder = workspace.display(cwd);
      return { name, runner, command, cwd: folder === '.' ? undefined : folder, junitReport, setup };
    });
    if (!file.exists) await file.create({ suites: found });
    if (found.length === 0) call.note(`No suite was detected, so whyred can only read reports. ${NO_SUITES_REMEDY}`);
    const { launch } = file;
    const name = workspace.display(file.path);
    return {
      summary: file.exists
        ? `${name} exists and was left as it is.`
        : `Wrote ${name} with ${plural(found.length, 'suite')}.`,
      config: file.path,
      created: !file.exists,
      editors: {
        claudeCode: ['claude', 'mcp', 'add', 'whyred', '--', launch.command, ...launch.args].map(shellWord).join(' '),
        claudeDesktop: { mcpServers: { whyred: launch } },
        cursor: { mcpServers: { whyred: launch } },
        vsCode: { servers: { whyred: { type: 'stdio', ...launch } } },
      },
    };
  },
  render: () => [],
  // Verbatim, because a wrapped command or path cannot be pasted.
  document: ({ summary, editors }) =>
    [
      summary,
      `Claude Code: run\n${editors.claudeCode}`,
      `Claude Desktop (claude_desktop_config.json) and Cursor (.cursor/mcp.json): add\n${JSON.stringify(editors.cursor, null, 2)}`,
      `VS Code (.vscode/mcp.json): add\n${JSON.stringify(editors.vsCode, null, 2)}`,
    ].join('\n\n'),
});
