import * as z from 'zod';
import { catalog } from '../src/application/catalog.js';
import { flagOf, inputFor } from '../src/application/input.js';
import { TOOLSETS, type Effect, type Signature } from '../src/application/operation.js';
import { waitForJob } from '../src/application/suites/wait-for-job.js';
import { configSchema } from '../src/composition/config/schema.js';

type Schema = z.core.JSONSchema.JSONSchema;

const GENERATED = '<!-- Written by `npm run docs`; edit the source instead. -->';

const EFFECTS: Readonly<Record<Effect, string>> = {
  read: 'Reads only.',
  fetch: 'Reads from a service.',
  save: "Writes whyred's own files.",
  run: "Runs the project's programs.",
  send: 'Writes to a service.',
  edit: 'Changes the checkout.',
};

const cell = (text = ''): string => text.replaceAll('|', '\\|').replaceAll('<', '&lt;');

function table(columns: readonly string[], rows: readonly (readonly string[])[]): string {
  return [columns, columns.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
}

function typeOf(schema: Schema): string {
  if (schema.enum) return schema.enum.map((choice) => `\`${choice}\``).join(', ');
  if (schema.anyOf) return [...new Set(schema.anyOf.map(typeOf))].join(' or ');
  if (schema.type === 'array') return `list of ${typeOf(schema.items as Schema)}`;
  return [schema.type ?? 'any'].flat().join(' or ');
}

function section(operation: Signature): string {
  const { tool, command, description, effect, example, positionals = [], cliOnly = [] } = operation;
  const { properties = {}, required = [] } = z.toJSONSchema(inputFor(operation, 'cli'), { io: 'input' });
  const rows = Object.entries(properties as Record<string, Schema>).map(([name, schema]) => [
    ...(tool ? [cliOnly.includes(name) ? '' : `\`${name}\``] : []),
    ...(command
      ? [positionals.includes(name) ? `position ${positionals.indexOf(name) + 1}` : `\`${flagOf(name)}\``]
      : []),
    typeOf(schema),
    cell(schema.description) + (required.includes(name) ? ' (required)' : ''),
  ]);
  return [
    `### ${[tool, command && `whyred ${command}`].filter(Boolean).join(' · ')}`,
    `${cell(description)} ${EFFECTS[effect]}`,
    rows.length > 0 && table([...(tool ? ['Argument'] : []), ...(command ? ['CLI'] : []), 'Type', 'Meaning'], rows),
    example && `\`\`\`sh\nwhyred ${example}\n\`\`\``,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function toolReference(): string {
  const operations: Signature[] = [...catalog('jira'), waitForJob];
  const groups = [
    ...TOOLSETS.map(
      (name) => [`Toolset ${name}`, operations.filter(({ tool, toolset }) => tool && toolset === name)] as const,
    ),
    ['CLI only', operations.filter(({ tool }) => !tool)] as const,
  ];
  const intro =
    '[Configuration](configuration.md) says when each toolset is listed, and gives the flags that all commands share.';
  return `${[GENERATED, '# Tools and commands', intro, ...groups.flatMap(([title, members]) => [`## ${title}`, ...members.map(section)])].join('\n\n')}\n`;
}

function settingRows(schema: Schema, prefix: string): string[][] {
  if (schema.type === 'array') return settingRows(schema.items as Schema, `${prefix}[]`);
  if (schema.anyOf) return schema.anyOf.flatMap((choice) => settingRows(choice, prefix));
  if (typeof schema.additionalProperties === 'object')
    return settingRows(schema.additionalProperties, `${prefix}.NAME`);
  return Object.entries((schema.properties ?? {}) as Record<string, Schema>).flatMap(([name, inner]) => {
    const path = prefix ? `${prefix}.${name}` : name;
    return [[`\`${path}\``, typeOf(inner), cell(inner.description)], ...settingRows(inner, path)];
  });
}

/** The files that derive from the catalog and the config schema, by path. */
export function generatedFiles(): Record<string, string> {
  const schema = z.toJSONSchema(configSchema, { io: 'input', target: 'draft-7' });
  const settings = table(['Setting', 'Type', 'Meaning'], settingRows(schema, ''));
  return {
    'docs/tools.md': toolReference(),
    'docs/settings.md': `${GENERATED}\n\n# Settings\n\nThe keys of the [config file](configuration.md).\n\n${settings}\n`,
    'config/whyred.schema.json': `${JSON.stringify({ title: 'whyred config', ...schema }, null, 2)}\n`,
  };
}
