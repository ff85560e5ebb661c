import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  ErrorCode,
  ListResourcesRequestSchema,
  ListResourceTemplatesRequestSchema,
  McpError,
  ReadResourceRequestSchema,
  SubscribeRequestSchema,
  UnsubscribeRequestSchema,
} from '@modelcontextprotocol/sdk/types.js';
import type { Answer } from '../../../application/answer.js';
import { HISTORY_READER } from '../../../application/history/history-reader.js';
import type { Runtime } from '../../../application/runtime.js';
import { WhyredError } from '../../../domain/errors.js';
import { HISTORY_STORE } from '../../../ports/history-store.js';
import { fitReply } from './fit-reply.js';

const mimeType = 'application/json';
const RECENT = 'whyred://runs/recent';
const CONFIG = 'whyred://config';
const RESOURCE_NOT_FOUND = -32002;
/** Other processes add runs too, and neither store pushes changes, so subscriptions poll. */
const POLL_MS = 2_000;

/** Serves the resources. Returns a function that looks for new runs now, for use after a call. */
export function serveResources(server: Server, runtime: Runtime, signal: AbortSignal): () => void {
  const quietly = { origin: 'mcp', signal, progress: () => {}, note: () => {} } as const;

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

  server.setRequestHandler(ListResourcesRequestSchema, async () => {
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

  server.setRequestHandler(ListResourceTemplatesRequestSchema, () => ({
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

  server.setRequestHandler(ReadResourceRequestSchema, async ({ params: { uri } }) => {
    try {
      return { contents: [{ uri, mimeType, text: JSON.stringify(await read(uri)) }] };
    } catch (error) {
      const missing = error instanceof URIError || (error instanceof WhyredError && error.kind === 'input');
      throw new McpError(missing ? RESOURCE_NOT_FOUND : ErrorCode.InternalError, runtime.current().explain(error));
    }
  });

  const subscribed = new Set<string>();
  const seen: { revision?: string; config?: string } = {};
  let looking = Promise.resolve();
  let timer: NodeJS.Timeout | undefined;

  async function announceChanges(): Promise<void> {
    const { reader, store } = await runtime.current().resolve({ reader: HISTORY_READER, store: HISTORY_STORE });
    await reader.refresh(quietly);
    const now = { revision: await store.revision(), config: JSON.stringify(runtime.describe()) };
    for (const uri of subscribed) {
      const aspect = uri === CONFIG ? 'config' : uri.startsWith('whyred://runs/') ? 'revision' : undefined;
      if (aspect && seen[aspect] !== undefined && seen[aspect] !== now[aspect])
        await server.sendResourceUpdated({ uri });
    }
    Object.assign(seen, now);
  }

  function look(): Promise<void> {
    return (looking = looking.then(async () => {
      clearTimeout(timer);
      if (signal.aborted) return;
      await announceChanges().catch((error) => runtime.current().logger.debug(runtime.current().explain(error)));
      if (subscribed.size > 0) timer = setTimeout(() => void look(), POLL_MS).unref();
    }));
  }

  server.setRequestHandler(SubscribeRequestSchema, async ({ params: { uri } }) => {
    await look();
    subscribed.add(uri);
    void look();
    return {};
  });
  server.setRequestHandler(UnsubscribeRequestSchema, ({ params: { uri } }) => {
    subscribed.delete(uri);
    return {};
  });

  return () => void (subscribed.size > 0 && look());
}
