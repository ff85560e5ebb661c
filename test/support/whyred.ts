import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

export const ENTRY = fileURLToPath(new URL('../../dist/index.js', import.meta.url));

/** A user's plain environment: no CI variables, credentials or proxies leak in from the machine. */
export function cleanEnv(env = {}) {
  const kept = ['PATH', 'HOME', 'TMPDIR', 'LANG', 'JAVA_HOME'].filter((name) => process.env[name]);
  return { ...Object.fromEntries(kept.map((name) => [name, process.env[name]])), ...env };
}

/** Runs the built CLI in a folder. `json` is the parsed output of --json. */
export function cli(cwd: string, args: string[], { env = {}, input = '' } = {}) {
  const child = spawn(process.execPath, [ENTRY, ...args], { cwd, env: cleanEnv(env) });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (chunk) => (output.stdout += chunk));
  child.stderr.setEncoding('utf8').on('data', (chunk) => (output.stderr += chunk));
  child.stdin.on('error', () => {}).end(input);
  const ended = new Promise((resolve) => child.on('close', resolve)).then((code) => ({
    code,
    ...output,
    json: args.includes('--json') && output.stdout ? JSON.parse(output.stdout) : undefined,
  }));
  return Object.assign(ended, { child });
}

/** Starts the built server and connects the SDK's client to it, in the protocol that `mode` picks. Close it when done. */
export async function mcp(cwd: string, { args = [], env = {}, mode = 'legacy' } = {}) {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [ENTRY, ...args],
    cwd,
    env: cleanEnv(env),
    stderr: 'pipe',
  });
  let log = '';
  transport.stderr.on('data', (chunk) => (log += chunk));
  const client = new Client({ name: 'whyred-tests', version: '1' }, { versionNegotiation: { mode } });
  await client.connect(transport);
  return {
    client,
    pid: transport.pid,
    log: () => log,
    close: () => client.close(),
    tools: async () => (await client.listTools()).tools.map((tool) => tool.name),
    async call(name: string, input = {}, options = {}) {
      const reply = await client.callTool({ name, arguments: input }, options);
      const bytes = Buffer.byteLength(JSON.stringify(reply));
      return { isError: reply.isError === true, text: reply.content[0].text, data: reply.structuredContent, bytes };
    },
  };
}
