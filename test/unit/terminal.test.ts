import * as fc from 'fast-check';
import stringWidth from 'fast-string-width';
import { screenOf, toTerminal } from '../../src/adapters/driving/cli/terminal.js';
import { code, fields, heading, list, table, text, toned } from '../../src/application/doc.js';

const plain = { width: Infinity, colour: false };

it('aligns columns by display width, numbers to the right, and drops empty columns', async () => {
  const rows = [
    ['結帳', '', '7'],
    ['search', '', '1,200'],
  ];
  expect(await toTerminal([table(['Test', 'Note', 'Runs'], rows)], plain)).toBe(
    'Test     Runs\n結帳        7\nsearch  1,200\n',
  );
});

it('draws a strip that reads without colour', async () => {
  expect(await toTerminal([text({ strip: '..Frs-' })], plain)).toBe('▁▁█▄·-\n');
});

it('passes none of a test’s escape codes to the terminal', async () => {
  const hostile = '\u001b]0;title\u0007\u001b[2Jname\r';
  expect(await toTerminal([text(hostile), code(hostile)], plain)).toBe('name\n\n  name\n');
});

it('colours a terminal, but not a pipe or under NO_COLOR', async () => {
  const tty = { isTTY: true, columns: 100 };
  expect(screenOf(tty, {})).toEqual({ width: 100, colour: true });
  expect(screenOf(tty, { NO_COLOR: '1' }).colour).toBe(false);
  expect(screenOf({}, {})).toEqual(plain);
  expect(await toTerminal([text(toned('bad', 'red'))], screenOf(tty, {}))).toBe('\u001b[31mred\u001b[39m\n');
});

it('fits any width', async () => {
  const words = fc
    .array(fc.stringMatching(/^[a-z結帳]{1,40}$/), { minLength: 1, maxLength: 8 })
    .map((parts) => parts.join(' '));
  await fc.assert(
    fc.property(words, words, fc.integer({ min: 30, max: 140 }), async (a, b, width) => {
      const blocks = [
        heading(a),
        text(b),
        list([a, b]),
        fields({ Name: a }),
        table(['A', 'B', 'C'], [[a, toned('bad', b), '12']]),
        code(a),
      ];
      const lines = (await toTerminal(blocks, { width, colour: true })).split('\n');
      expect(Math.max(...lines.map((line) => stringWidth(line)))).toBeLessThanOrEqual(width);
    }),
    { seed: 1, numRuns: 60 },
  );
});
