import { version } from '../../package.json';
import { runCli } from '../adapters/driving/cli/program.js';
import { messageOf, WhyredError } from '../domain/errors.js';
import { start } from './start.js';

/** Work gets this long to end its child processes and save what it has. */
const LONGEST_SHUTDOWN_MS = 20_000;

export async function main(assetsDir: string): Promise<never> {
  const stop = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => {
      stop.abort();
      setTimeout(() => process.exit(2), LONGEST_SHUTDOWN_MS);
    });
  }
  // A reader such as `head` may leave early.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

  const exitCode = await runCli(process.argv.slice(2), {
    version,
    signal: stop.signal,
    start: (options) => start(options, process.env, { version, assetsDir }),
  }).catch((error: unknown) => {
    process.stderr.write(`whyred: ${messageOf(error)} ${error instanceof WhyredError ? (error.remedy ?? '') : ''}\n`);
    return 2;
  });

  // Exiting outright spares the wait for idle connections, once pipes have taken all the output.
  await Promise.all(
    [process.stdout, process.stderr].map((stream) => new Promise((flushed) => stream.write('', flushed))),
  );
  process.exit(exitCode);
}
