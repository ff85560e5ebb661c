import * as z from 'zod';
import type { Cassette } from '../../domain/cassettes/cassette.js';
import { plural } from '../../domain/text.js';
import { CASSETTE_LIBRARY } from '../../ports/cassette-library.js';
import { table } from '../doc.js';
import { defineOperation } from '../operation.js';

const DAY_MS = 86_400_000;

export function withAge({
  recordedAt,
  ...cassette
}: Cassette): Omit<Cassette, 'recordedAt'> & { recordedAt: string; ageDays: number } {
  const ageDays = Math.max(0, Math.floor((Date.now() - recordedAt) / DAY_MS));
  return { ...cassette, recordedAt: new Date(recordedAt).toISOString(), ageDays };
}

export const listCassettes = defineOperation({
  tool: 'list_cassettes',
  command: 'cassettes list',
  toolset: 'cassettes',
  title: 'List HTTP cassettes',
  description: "List the project's recorded HTTP traffic (HAR and VCR files) with its age, oldest first.",
  effect: 'read',
  input: () => z.strictObject({ match: z.string().optional().describe('Text that the path contains') }),
  positionals: ['match'],
  example: 'cassettes list checkout',
  needs: { library: CASSETTE_LIBRARY },
  list: 'cassettes',
  async run({ match = '' }, { library }) {
    const cassettes = (await library.list())
      .filter(({ path }) => path.toLowerCase().includes(match.toLowerCase()))
      .sort((a, b) => a.recordedAt - b.recordedAt)
      .map(withAge);
    const oldest = cassettes[0] ? `; the oldest is ${plural(cassettes[0].ageDays, 'day')} old` : '';
    return { summary: `${plural(cassettes.length, 'cassette')}${oldest}.`, total: cassettes.length, cassettes };
  },
  render: ({ cassettes }) => [
    table(
      ['Name', 'Age', 'Size', 'Path'],
      cassettes.map(({ name, ageDays, bytes, path }) => [
        name,
        plural(ageDays, 'day'),
        `${Math.ceil(bytes / 1024)} KB`,
        path,
      ]),
    ),
  ],
});
