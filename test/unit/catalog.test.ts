import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { generatedFiles } from '../../config/reference.js';
import { catalog } from '../../src/application/catalog.js';
import { inputFor } from '../../src/application/input.js';

const operations = catalog('jira');

it('gives each tool and command one operation', () => {
  for (const key of ['tool', 'command']) {
    const names = operations.map((operation) => operation[key]).filter(Boolean);
    expect(new Set(names).size).toBe(names.length);
  }
});

it.each(operations.map((operation) => [operation.tool ?? operation.command, operation]))(
  '%s is documented and strict',
  (_, operation) => {
    const schema = inputFor(operation, 'cli');
    const { properties } = z.toJSONSchema(schema, { io: 'input' });
    expect(Object.keys(properties).filter((name) => !properties[name].description)).toEqual([]);
    expect(schema.safeParse({ unheardOf: 1 }).error.issues.map(({ code }) => code)).toContain('unrecognized_keys');
    expect(operation.example).toMatch(new RegExp(`^${operation.command}`));
  },
);

it.each(Object.entries(generatedFiles()))('%s is what `npm run docs` writes', (path, content) => {
  expect(readFileSync(path, 'utf8')).toBe(content);
});

it('links the docs only to files that exist', () => {
  const pages = [
    'README.md',
    ...readdirSync('docs')
      .filter((name) => name.endsWith('.md'))
      .map((name) => `docs/${name}`),
  ];
  const targets = pages.flatMap((page) =>
    [...readFileSync(page, 'utf8').matchAll(/\]\((?!https?:)([^)#]+)/g)].map(([, target]) =>
      join(dirname(page), target),
    ),
  );
  expect(targets.length).toBeGreaterThan(10);
  expect(targets.filter((target) => !existsSync(target))).toEqual([]);
});
