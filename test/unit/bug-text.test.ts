import * as fc from 'fast-check';
import { Lexer } from 'marked';
import { toAdf } from '../../src/adapters/driven/trackers/jira/adf.js';
import { expand } from '../../src/adapters/driven/trackers/parse-markdown.js';
import { expectationIn } from '../../src/domain/bugs/expectation.js';
import { bullets, code, codeBlock, heading, paragraph, strong, toMarkdown } from '../../src/domain/bugs/prose.js';
import { markdownBlock, markdownLink } from '../../src/domain/markdown.js';
import { checkInert } from '../fakes/issue-servers.js';
import { checkAdf } from '../fakes/jira-server.js';

const PIECES = [
  ...'@/#!*_`~[]()<>|\\&-+=.:$ \n\t\ra1é',
  '```',
  '**',
  '@all',
  '\n/close',
  '<b>',
  '    ',
  '- ',
  '1. ',
  '](x)',
  '&#64;',
];
const text = fc.array(fc.constantFrom(...PIECES), { maxLength: 14 }).map((pieces) => pieces.join(''));
const RUNS = { seed: 6, numRuns: 1500 };
const markdown = (text) => [{ kind: 'markdown', text }];

it('any text gives inert Markdown and valid ADF', async () => {
  await fc.assert(
    fc.property(text, text, (a, b) => {
      const prose = [
        heading(a),
        paragraph(a, b, code(a), b, strong(b), a),
        bullets([[b, code(b)], [a]]),
        codeBlock(b),
        ...markdown(a + b),
      ];
      checkInert(toMarkdown(expand(prose)));
      checkAdf(toAdf(prose));
    }),
    RUNS,
  );
});

it('text reads back from Markdown as it was, so that a draft files what it showed', async () => {
  await fc.assert(
    fc.property(text, (any) => {
      const line = any.replaceAll('\r', '').replace(/\s+/g, ' ').trim();
      const blocks = expand(markdown(toMarkdown([paragraph(line)])));
      expect(blocks.flatMap(({ spans }) => spans).join('')).toBe(line);
    }),
    RUNS,
  );
});

it.each(['**'.repeat(1200) + 'a' + '**'.repeat(1200), '> '.repeat(20_000) + 'a'])(
  'shows deep nesting %# verbatim',
  (deep) => {
    expect(JSON.stringify(expand(markdown(deep)))).toContain(deep);
  },
);

it('no text closes its fence', async () => {
  await fc.assert(
    fc.property(text, (any) => void expect(Lexer.lex(markdownBlock(any)).map(({ type }) => type)).toEqual(['code'])),
    RUNS,
  );
});

it('keeps the structure of a caller’s Markdown, and its generics and dunders', () => {
  const written =
    '# Steps\n3. Open `cart`\n4. **Pay** at [shop](https://example.com)\n\nList<String> in __init__\n```\nx\n```';
  expect(toMarkdown(expand(markdown(written)))).toBe(
    '## Steps\n\n3. Open `cart`\n4. **Pay** at [shop](https://example.com/)\n\nList\\<String\\> in \\_\\_init\\_\\_\n\n```text\nx\n```',
  );
  expect(markdownLink('x', 'javascript:alert(1)')).toBe('x');
});

it.each([
  'expect(received).toBe(expected)\n\nExpected: 90\nReceived: 100',
  '  Expected: 90\n  But was:  100',
  'Assert.Equal() Failure\nExpected: 90\nActual:   100',
  'total ==> expected: <90> but was: <100>',
  'Assert.AreEqual failed. Expected:<90>. Actual:<100>.',
  'expected [90] but found [100]',
  'expected 100 to be 90 // Object.is equality',
  'expected 100 to deeply equal 90',
  'total() got 100, want 90',
])('reads expected and actual from %j', (message) => {
  expect(expectationIn(message)).toEqual({ expected: '90', actual: '100' });
});

it.each(['assert 100 == 90', 'expected 100 to be above 200', 'expected 1 to not equal 1'])(
  'does not guess from %j',
  (message) => {
    expect(expectationIn(message)).toBeUndefined();
  },
);
