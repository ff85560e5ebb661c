import { spawnSync } from 'node:child_process';
import { cleanEnv, ENTRY } from '../../support/whyred.js';

/** On Linux, maxRSS starts from the parent's, so the kernel's own mark is read where there is one. */
const REPORT_PEAK = `import { existsSync, readFileSync, writeSync } from 'node:fs';
  process.on('exit', () => {
    const status = existsSync('/proc/self/status') ? readFileSync('/proc/self/status', 'utf8') : '';
    writeSync(3, /VmHWM:\\s*(\\d+)/.exec(status)?.[1] ?? String(process.resourceUsage().maxRSS));
  });`;

/** Times a whole Node process, from spawn to exit. */
export function timeProcess(args: string[], cwd: string) {
  const began = performance.now();
  const { status, output } = spawnSync(process.execPath, args, {
    cwd,
    env: cleanEnv(),
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    maxBuffer: 2 ** 30,
  });
  const ms = performance.now() - began;
  if (status !== 0) throw new Error(`node ${args.join(' ').slice(-200)} ended with ${status}: ${output[2]}`);
  return { ms, stdout: String(output[1]), peakMb: (Number(String(output[3])) * 1024) / 1e6 };
}

export function timeCli(cwd: string, args: string[], { memory = false } = {}) {
  const hook = memory ? ['--import', `data:text/javascript,${encodeURIComponent(REPORT_PEAK)}`] : [];
  return timeProcess([...hook, ENTRY, ...args], cwd);
}

export async function timed(action) {
  const began = performance.now();
  await action();
  return performance.now() - began;
}

/** A tool call that must give its answer, rather than an error or a job. */
export async function ask(server, tool: string, input = {}) {
  const reply = await server.call(tool, input, { timeout: 600_000 });
  if (reply.isError || reply.data.jobId) throw new Error(`${tool}: ${reply.text}`);
  return reply.data;
}

export function median(values: number[]) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Takes the contestants in turn, round after round, so that a busy moment hits all alike. Gives their medians. */
export async function race(rounds: number, contestants) {
  const times = Object.keys(contestants).map((name) => [name, []]);
  for (let round = 0; round < rounds; round++) {
    for (const [name, taken] of times) taken.push(await contestants[name](round));
  }
  return Object.fromEntries(times.map(([name, taken]) => [name, median(taken)]));
}

export const shown = (ms: number) => (ms < 10 ? `${ms.toFixed(1)} ms` : `${Math.round(ms).toLocaleString('en-US')} ms`);

export function printTable(columns: string[], rows: string[][]) {
  const widths = columns.map((column, i) => Math.max(column.length, ...rows.map((row) => row[i].length)));
  const line = (cells) => `| ${cells.map((cell, i) => cell.padEnd(widths[i])).join(' | ')} |`;
  console.log(['', line(columns), line(widths.map((width) => '-'.repeat(width))), ...rows.map(line)].join('\n'));
}
