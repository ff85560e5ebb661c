import { ProtocolError, ProtocolErrorCode, ResourceNotFoundError, type Server } from '@modelcontextprotocol/server';
import type { Answer } from '../../../application/answer.js';
import type { Runtime } from '../../../application/runtime.js';
import { WhyredError } from '../../../domain/errors.js';
import { fitReply } from './fit-reply.js';

const mimeType = 'application/json';
const RECENT = 'whyred://runs/recent';
export const CONFIG = 'whyred://config';

export function serveResources(server: Server, runtime: Runtime, signal: AbortSignal): void {
  const quietly = { origin: 'mcp', signal, progress: () => {} } as const;

  function ask(tool: string, input: object): Promise<Answer> {
    const dispatcher = runtime.current();
    return dispatcher.dispatch(
      dispatcher.operations.find((operation) => operation.tool === tool)!,
      input,
      quietly,
    );
  }

  function cassettesAreOn(): boolean {
    const { operations, allows } = runtime.current();
    return operations.some((operation) => operation.tool === 'list_cassettes' && allows(operation));
  }

  async function read(uri: string): Promise<unknown> {
    if (uri === CONFIG) return runtime.describe();
    if (uri === RECENT) return fitReply(await ask('list_runs', {})).structuredContent;
    const [, kind, name] = /^whyred:\/\/(runs|cassettes)\/(.+)$/.exec(uri) ?? [];
    if (!name) throw new WhyredError('input', 'There is no such resource.', `Try ${RECENT} or ${CONFIG}.`);
    const value = decodeURIComponent(name);
    const answer = await (kind === 'runs'
      ? ask('get_run_summary', { run: value })
      : ask('get_cassette', { name: value }));
    return fitReply(answer).structuredContent;
  }

  server.setRequestHandler('resources/list', async () => {
    const listed = cassettesAreOn() ? (await ask('list_cassettes', {})).result : {};
    const { cassettes = [] } = listed as { cassettes?: { name: string }[] };
    return {
      resources: [
        { uri: RECENT, name: 'recent-runs', description: 'The latest runs, newest first', mimeType },
        { uri: CONFIG, name: 'config', description: 'The settings in force, without secrets', mimeType },
        ...cassettes
          .slice(0, 50)
          .map(({ name }) => ({ uri: `whyred://cassettes/${encodeURIComponent(name)}`, name, mimeType })),
      ],
    };
  });

  server.setRequestHandler('resources/templates/list', () => ({
    resourceTemplates: [
      { uriTemplate: 'whyred://runs/{id}', name: 'run', description: 'A run, by id, build or "latest"', mimeType },
      ...(cassettesAreOn()
        ? [
            {
              uriTemplate: 'whyred://cassettes/{name}',
              name: 'cassette',
              description: 'Recorded HTTP exchanges',
              mimeType,
            },
          ]
        : []),
    ],
  }));

  server.setRequestHandler('resources/read', async ({ params: { uri } }) => {
    try {
      return { contents: [{ uri, mimeType, text: JSON.stringify(await read(uri)) }] };
    } catch (error) {
      const missing = error instanceof URIError || (error instanceof WhyredError && error.kind === 'input');
      const message = runtime.current().explain(error);
      throw missing
        ? new ResourceNotFoundError(uri, message)
        : new ProtocolError(ProtocolErrorCode.InternalError, message);
    }
  });
}
