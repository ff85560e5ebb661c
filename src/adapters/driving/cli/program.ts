import { Command, CommanderError } from 'commander';
import { catalog } from '../../../application/catalog.js';
import type { Operation, Toolset } from '../../../application/operation.js';
import type { Runtime, StartOptions } from '../../../application/runtime.js';
import { declareArguments } from './flags.js';

export interface Host {
  readonly version: string;
  /** Fires on SIGINT, SIGTERM and SIGHUP. */
  readonly signal: AbortSignal;
  start(options: StartOptions): Runtime;
}

const HEADINGS: Readonly<Record<Toolset, string>> = {
  history: 'Understand results:',
  suites: 'Run tests:',
  bugs: 'File bugs:',
  data: 'Test data:',
  cassettes: 'Test data:',
  ci: 'Services:',
  chat: 'Services:',
  zephyr: 'Services:',
  checkout: 'Change the checkout (with --enable-writes):',
};
const SET_UP = 'Set up, and use in CI:';
const GROUPS: Readonly<Record<string, string>> = {
  cassettes: 'Recorded HTTP exchanges',
  zephyr: 'Zephyr Scale test management',
};

function withSharedOptions(command: Command): Command {
  return command
    .option('--workspace <dir>', "The project (default: PROJECT_ROOT, the config's folder, or here)")
    .option('--config <file>', 'The config file (default: whyred.config.json)')
    .option('--reports <path>', 'A report file, folder or glob (repeatable)', (path, paths: string[] = []) => [
      ...paths,
      path,
    ])
    .option('--json', 'Print the whole result as JSON')
    .option('--env-file <file>', 'Read environment variables from this file')
    .option('--read-only', 'Allow only what runs, writes and sends nothing')
    .option('--enable-writes', 'Allow what changes files in the checkout')
    .option('--toolsets <names>', 'List only these toolsets, comma-separated');
}

/** With no command, or a config path in its place, whyred serves. */
function withDefaultCommand(args: readonly string[]): readonly string[] {
  const { operands, unknown } = withSharedOptions(new Command().exitOverride()).parseOptions([...args]);
  const serves = operands.length === 0 ? unknown.length === 0 : /[./\\]/.test(operands[0]!);
  return serves ? ['serve', ...args] : args;
}

function commandFor(program: Command, { command, tool, toolset, title, description, example }: Operation): Command {
  const [first, second] = command!.split(' ') as [string, string?];
  const heading = tool ? HEADINGS[toolset] : SET_UP;
  const parent = second
    ? (program.commands.find((group) => group.name() === first) ??
      program
        .command(first)
        .description(GROUPS[first] ?? '')
        .helpGroup(heading))
    : program;
  const leaf = parent
    .command(second ?? first)
    .summary(title)
    .description(description);
  if (!second) leaf.helpGroup(heading);
  return leaf.addHelpText('after', `\nExample:\n  whyred ${example ?? command}`);
}

/** Returns the exit code: 0 done, 1 tests failed, 2 could not do it. */
export async function runCli(argv: readonly string[], host: Host): Promise<number> {
  let exitCode = 0;
  const program = withSharedOptions(new Command('whyred'))
    .description('Tells why a build is red: regression, flake or outage.')
    .version(host.version)
    .exitOverride()
    .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => command.name() })
    .addHelpText('after', '\nExamples:\n  whyred demo\n  whyred run\n  whyred triage --reports ci-reports');

  async function withRuntime(options: StartOptions, use: (runtime: Runtime) => Promise<void>): Promise<void> {
    const runtime = host.start({ ...program.opts(), ...options });
    await use(runtime).finally(runtime.close);
  }

  try {
    const args = withDefaultCommand(argv);
    // Serving skips the other commands, and a command skips the others' flags, for a quick start.
    for (const listed of args[0] === 'serve' ? [] : catalog('jira').filter(({ command }) => command)) {
      const command = commandFor(program, listed);
      if (!args.includes(command.name())) continue;
      const collect = declareArguments(command, listed);
      command.action(() =>
        withRuntime({}, async (runtime) => {
          const { execute } = await import('./execute.js');
          const dispatcher = runtime.current();
          const operation = dispatcher.operations.find((candidate) => candidate.command === listed.command)!;
          exitCode = await execute(dispatcher, operation, collect(), {
            json: program.opts().json === true,
            signal: host.signal,
          });
        }),
      );
    }
    program
      .command('serve')
      .description('Serve MCP over stdio (the default command)')
      .helpGroup(SET_UP)
      .argument('[config]', 'The config file')
      .addHelpText('after', '\nExample:\n  whyred serve --workspace ~/shop --read-only')
      .action((config?: string) =>
        withRuntime(config ? { config } : {}, async (runtime) => {
          if (process.stdin.isTTY)
            process.stderr.write('whyred is waiting for an MCP client. For the commands, run "whyred --help".\n');
          await (await import('../mcp/server.js')).serve(runtime, host.signal);
        }),
      );
    program.commandsGroup(SET_UP).helpCommand('help [command]', 'Explain a command');
    await program.parseAsync(args, { from: 'user' });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    throw error;
  }
}
