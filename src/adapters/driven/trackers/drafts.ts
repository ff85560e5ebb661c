import { existsSync } from 'node:fs';
import { readdir, rename } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { dump, load } from 'js-yaml';
import * as z from 'zod';
import { footer, sightingsIn, withoutMarkers, type BugReport } from '../../../domain/bugs/bug.js';
import { toMarkdown, type Prose } from '../../../domain/bugs/prose.js';
import { codeOf, messageOf, WhyredError } from '../../../domain/errors.js';
import { firstLine } from '../../../domain/text.js';
import type { Drafts, TrackedBug } from '../../../ports/bug-tracker.js';
import type { Workspace } from '../../../ports/workspace.js';
import { readText, writeAtomically } from '../files/text-file.js';

const text = z.union([z.string(), z.number()]).transform(String);
const texts = z
  .union([z.array(text), text.transform((one) => one.split(','))])
  .nullish()
  .transform((list) => list ?? []);

const frontMatter = z.object({
  title: text.pipe(z.string().trim().min(1)),
  priority: text.nullish().transform((name) => name ?? undefined),
  labels: texts,
  attachments: texts,
  tests: texts,
  seenAt: z.coerce.date().transform(Number),
  fingerprints: z.array(z.string().regex(/^[\da-f]{16}$/)).min(1),
});

type Facts = Pick<BugReport, keyof typeof frontMatter.shape>;

const FOOTER_LINE = /^From whyred\..*\n*/gm;

/** A draft is one Markdown file that its user may edit. Its text is added to, and never replaced. */
export function createDrafts(workspace: Workspace): Drafts {
  const folder = join(workspace.stateDir, 'drafts');
  const pathOf = (key: string): string => join(folder, basename(key));
  const withFooter = (prose: Prose, sightings: readonly string[]): string =>
    `\n${toMarkdown([...prose, footer(sightings)])}\n`;

  async function list(): Promise<string[]> {
    const entries = existsSync(folder) ? await readdir(folder, { withFileTypes: true }) : [];
    return entries
      .filter((entry) => entry.isFile() && entry.name.endsWith('.md'))
      .map(({ name }) => workspace.display(pathOf(name)))
      .sort();
  }

  async function open(key: string): Promise<{ facts: Facts; written: string }> {
    const content = (await readText(pathOf(key))).replace(/\r\n?/g, '\n');
    try {
      const [head, yaml] = /^\s*---[ \t]*\n([\s\S]*?)\n---[ \t]*$/m.exec(content) ?? [];
      if (yaml === undefined) throw new Error('its front matter is missing');
      const parsed = frontMatter.safeParse(load(yaml));
      if (!parsed.success) throw new Error(`"${String(parsed.error.issues[0]!.path[0])}" is missing or malformed`);
      return { facts: parsed.data, written: content.slice(content.indexOf(head!) + head!.length) };
    } catch (error) {
      const message = `The draft ${key} cannot be read: ${firstLine(messageOf(error))}.`;
      throw new WhyredError(
        'input',
        message,
        'Mend the lines between its two "---" lines, or delete it and draft it again.',
      );
    }
  }

  async function read(key: string): Promise<BugReport> {
    const { facts, written } = await open(key);
    const body: Prose = [{ kind: 'markdown', text: withoutMarkers(written.replace(FOOTER_LINE, '')) }];
    const attachments = facts.attachments.map((path) => resolve(workspace.root, path));
    return { ...facts, attachments, body, recurrence: body, sightings: sightingsIn(written) };
  }

  async function save(key: string, facts: Facts, written: string): Promise<TrackedBug> {
    const { title, priority = null, tests, fingerprints } = facts;
    const labels = [...new Set(facts.labels)];
    const attachments = [...new Set(facts.attachments.map((file) => workspace.display(file)))];
    const seenAt = new Date(facts.seenAt).toISOString();
    const yaml = dump({ title, priority, labels, attachments, tests, seenAt, fingerprints }, { lineWidth: -1 });
    await workspace.ensureStateDir('drafts');
    await writeAtomically(pathOf(key), `---\n${yaml}---${written}`);
    return { key, title, fingerprints, state: 'open' };
  }

  async function get(key: string): Promise<TrackedBug | undefined> {
    try {
      const { title, fingerprints } = await read(key);
      return { key, title, fingerprints, state: 'open' };
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return undefined;
      throw error;
    }
  }

  return {
    name: 'drafts',
    lacks: [],
    mayHaveWorked: () => false,
    list,
    read,
    async archive(key) {
      const filed = await workspace.ensureStateDir('filed-drafts');
      await rename(pathOf(key), join(filed, `${Date.now()}-${basename(key)}`)).catch((error: unknown) => {
        if (codeOf(error) !== 'ENOENT') throw error;
      });
    },
    open: () =>
      Promise.resolve({
        id: 'drafts',
        get,
        async find(fingerprints) {
          const found: TrackedBug[] = [];
          for (const key of await list()) {
            // Only the drafts that name the cause are parsed, so that one damaged draft does not block the others.
            const content = await readText(pathOf(key)).catch(() => '');
            const bug = fingerprints.some((one) => content.includes(one)) ? await get(key) : undefined;
            if (bug?.fingerprints.some((one) => fingerprints.includes(one))) found.push(bug);
          }
          return found;
        },
        create(report) {
          const slug = (report.title.toLowerCase().match(/[a-z\d]+/g) ?? ['bug']).slice(0, 6).join('-').slice(0, 48);
          const key = workspace.display(pathOf(`${slug}-${report.fingerprints[0]}.md`));
          return save(key, report, `\n${withFooter(report.body, report.sightings)}`);
        },
        sightings: async ({ key }) => (await read(key)).sightings,
        async comment({ key }, prose, sightings) {
          const { facts, written } = await open(key);
          await save(key, facts, `${written.trimEnd()}\n${withFooter(prose, sightings)}`);
        },
        async amend({ key }, report) {
          const { facts, written } = await open(key);
          const amended = {
            ...facts,
            title: report.titleIsGiven ? report.title : facts.title,
            priority: report.priority ?? facts.priority,
            labels: [...facts.labels, ...report.labels],
            attachments: report.attachments.length > 0 ? report.attachments : facts.attachments,
            seenAt: Math.max(facts.seenAt, report.seenAt),
          };
          return save(key, amended, written);
        },
        move: () => Promise.resolve(false),
      }),
  };
}
