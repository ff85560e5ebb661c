import { appendFileSync, readdirSync, renameSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { brief, datedXml, intakeOf } from '../support/intake.js';
import { junitXml } from '../support/junit-xml.js';
import { scratch, writeFiles } from '../support/scratch.js';

const [A, B] = [junitXml({ a: true }), junitXml({ b: true })];
const [A_RED, B_RED] = [junitXml({ a: 'broken' }), junitXml({ b: 'broken' })];

function folder(files, options?) {
  const root = scratch();
  const reports = join(root, 'reports');
  const write = (more) => writeFiles(reports, more);
  /** As a checkout does: every file gets a new date, in no useful order. */
  const resetDates = () =>
    readdirSync(reports, { recursive: true })
      .sort()
      .forEach((name, i) => utimesSync(join(reports, name), new Date(), new Date(Date.now() - 1_000 * i)));
  write(files);
  return { ...intakeOf(root, options), root, reports, write, resetDates };
}

describe('layouts', () => {
  const layouts = {
    'a file per night': [
      { '2026-01-09.xml': A, '2026-01-10.xml': A, '2026-01-11.xml': A_RED },
      ['2026-01-09 passed 1', '2026-01-10 passed 1', '2026-01-11 failed 1'],
    ],
    'days written first': [
      { '31.01.2026.xml': A, '01.02.2026.xml': A_RED },
      ['2026-01-31 passed 1', '2026-02-01 failed 1'],
    ],
    'two runs in a day': [
      { '2026-01-09-am.xml': A, '2026-01-09-pm.xml': A_RED },
      ['2026-01-09 passed 1', '2026-01-09 failed 1'],
      'keep dates',
    ],
    'numbered files': [
      { 'results-9.xml': A, 'results-10.xml': A_RED, 'results-11.xml': A },
      ['9 passed 1', '10 failed 1', '11 passed 1'],
    ],
    'a folder per build': [
      { 'build-9/TEST-a.xml': A, 'build-9/TEST-b.xml': B, 'build-10/TEST-a.xml': A_RED, 'build-10/x/TEST-b.xml': B },
      ['9 passed 2', '10 failed 2'],
    ],
    'folders with small numbers': [
      { '9/TEST-b.xml': B, '10/TEST-a.xml': A_RED, '10/TEST-b.xml': B },
      ['9 passed 1', '10 failed 2'],
    ],
    'folders with names': [
      {
        'mon/a.xml': datedXml('2026-01-05', { a: true }),
        'mon/b.xml': B,
        'fri/a.xml': datedXml('2026-01-09', { a: 'x' }),
        'fri/b.xml': B,
      },
      ['passed 2', 'failed 2'],
    ],
    'a file per class, in modules': [
      { 'core/TEST-a.xml': A, 'web/TEST-b.xml': B_RED, 'pom.xml': '<project/>' },
      ['failed 2'],
    ],
    'a file per shard': [{ 'junit-1.xml': A, 'junit-2.xml': B }, ['passed 2']],
    'numbered builds under each shard': [
      {
        'shard-1/results-1.xml': A,
        'shard-1/results-2.xml': A,
        'shard-2/results-1.xml': B,
        'shard-2/results-2.xml': B_RED,
      },
      ['1 passed 2', '2 failed 2'],
    ],
    'hashed names with timestamps': [
      {
        'ff.xml': datedXml('2026-01-05T10:00Z', { a: true }),
        'aa.xml': datedXml('2026-01-05T10:01Z', { b: true }),
        'ee.xml': datedXml('2026-01-05T11:00Z', { a: true }),
        'bb.xml': datedXml('2026-01-05T11:01Z', { b: 'x' }),
      },
      ['passed 2', 'failed 2'],
    ],
    'builds named by properties': [
      {
        'w.xml': datedXml('2026-01-06', { a: 'x' }, { build: 8 }),
        'x.xml': datedXml('2026-01-05', { a: true }, { build: 7 }),
        'y.xml': datedXml('2026-01-06', { b: true }, { build: 8 }),
      },
      ['7 passed 1', '8 failed 2'],
    ],
    'numbers that start again each day': [
      { '2026-01-05/run-1.xml': A, '2026-01-05/run-2.xml': A, '2026-01-06/run-1.xml': A_RED },
      ['1 passed 1', '2 passed 1', '1 failed 1'],
    ],
    'unpacked artifacts of a matrix': [
      {
        '7001/results-ubuntu/junit.xml': A,
        '7001/results-windows/junit.xml': A_RED,
        '7002/results-ubuntu/junit.xml': A,
        '7002/results-windows/junit.xml': A,
      },
      ['7001 failed 2', '7002 passed 2'],
    ],
    'a missing shard': [{ 'junit-1-of-3.xml': A, 'junit-3-of-3.xml': B }, ['damaged 2']],
    'a damaged file among classes': [{ 'TEST-a.xml': A, 'TEST-b.xml': B, 'TEST-c.xml': '' }, ['damaged 2']],
    'a damaged night': [
      {
        'results-1.xml': datedXml('2026-01-05', { a: true }),
        'results-2.xml': '<html><body>502',
        'results-3.xml': datedXml('2026-01-07', { a: true }),
      },
      ['1 passed 1', '2 damaged 0', '3 passed 1'],
    ],
    'a copy of the latest': [
      { 'build-4.xml': datedXml('2026-01-05', { a: true }), 'latest.xml': datedXml('2026-01-05', { a: true }) },
      ['4 passed 1'],
    ],
    'a skipped shard number': [{ 'shard-1/junit.xml': A, 'shard-3/junit.xml': B }, ['damaged 2']],
    'a last shard that the builds before had': [
      { 'build-1/part-1.xml': A, 'build-1/part-2.xml': B, 'build-2/part-1.xml': A },
      ['1 passed 2', '2 damaged 1'],
    ],
    'fewer shards with the same tests': [
      { 'build-1/part-1.xml': A, 'build-1/part-2.xml': B, 'build-2/part-1.xml': junitXml({ a: true, b: true }) },
      ['1 passed 2', '2 passed 2'],
    ],
    'a class that was deleted': [
      { 'build-1/TEST-a.xml': A, 'build-1/TEST-b.xml': B, 'build-2/TEST-a.xml': A },
      ['1 passed 2', '2 passed 1'],
    ],
    'a merged report beside its sources': [
      { 'TEST-a.xml': A, 'TEST-b.xml': B_RED, 'merged.xml': junitXml({ a: true, b: 'broken' }) },
      ['failed 2'],
    ],
    'months in letters': [
      { 'Jan 31 2026.xml': A, 'Feb 1 2026.xml': A_RED, '2-Mar-2026.xml': A },
      ['2026-01-31 passed 1', '2026-02-01 failed 1', '2026-03-02 passed 1'],
    ],
    'months written first': [
      { 'junit_12-31-2025.xml': A, 'junit_01-02-2026.xml': A_RED },
      ['2025-12-31 passed 1', '2026-01-02 failed 1'],
    ],
    'dates without separators': [
      { 'nightly_20251231/a.xml': A, 'nightly_20260101/a.xml': A_RED },
      ['2025-12-31 passed 1', '2026-01-01 failed 1'],
    ],
    'a folder for each year, month and day': [
      { '2025/12/31/junit.xml': A, '2026/1/2/junit.xml': A_RED },
      ['2025-12-31 passed 1', '2026-01-02 failed 1'],
    ],
    'Jenkins builds and their alias': [
      { 'builds/9/junit.xml': A, 'builds/10/junit.xml': A_RED, 'builds/lastSuccessfulBuild/junit.xml': A },
      ['9 passed 1', '10 failed 1'],
    ],
    'a folder per job of one build': [
      {
        '4001/junit.xml': datedXml('2026-01-05T10:00Z', { a: 'x' }),
        '4002/junit.xml': datedXml('2026-01-05T10:01Z', { b: true }),
      },
      ['4001 failed 2'],
    ],
    'nothing but other files': [{ 'package.json': '{"name":"shop"}' }, []],
  };

  it.each(Object.entries(layouts))('%s', async (_name, [files, expected, keepDates]) => {
    const { runs, resetDates } = folder(files);
    if (!keepDates) resetDates();
    const first = await runs();
    expect(brief(first)).toEqual(expected);
    resetDates();
    expect(await runs()).toEqual(first);
  });

  it('names the tests of each matrix leg, and folds a retry into attempts', async () => {
    const { runs, statuses } = folder({
      'ubuntu-latest/junit.xml': A,
      'windows-latest/junit.xml': A_RED,
      'windows-latest/junit-retry.xml': A,
    });
    const [run, ...others] = await runs();
    expect(others).toEqual([]);
    expect(await statuses(run)).toEqual({ 'shop::a [ubuntu]': 'passed', 'shop::a [windows]': 'flaky' });
  });

  it('takes the commit and branch from folder names', async () => {
    const [run] = await folder({ 'main/3fa9c1d/junit.xml': A }).runs();
    expect(run).toMatchObject({ commit: '3fa9c1d', branch: 'main' });
  });

  it('says what it assumed, and the setting changes it', async () => {
    const guessed = folder({ 'x.xml': A, 'y.xml': A_RED });
    expect(await guessed.runs()).toHaveLength(2);
    expect(guessed.call.notes).toEqual([expect.stringMatching(/Assumed.*2 runs.*"runPer"/)]);
    expect(brief(await folder({ 'x.xml': A, 'y.xml': A_RED }, { runPer: 'folder' }).runs())).toEqual(['failed 2']);
    expect(await folder({ 'x.xml': A, 'y.xml': B }, { runPer: 'file' }).runs()).toHaveLength(2);
  });

  it('says how it read a date that could be either', async () => {
    const { runs, call } = folder({ '01-02-2026.xml': A, '02-02-2026.xml': A });
    expect(brief(await runs())).toEqual(['2026-02-01 passed 1', '2026-02-02 passed 1']);
    expect(call.notes).toEqual([expect.stringMatching(/01-02-2026.*2026-02-01.*"dateOrder"/)]);
  });

  it('gives the same runs however the files trickle in', async () => {
    const files = [1, 2, 3].flatMap((build) =>
      ['a', 'b', 'c'].map((name) => [`build-${build}/${name}.xml`, junitXml({ [name]: build === 2 ? 'x' : true })]),
    );
    const orders = fc.tuple(fc.shuffledSubarray(files, { minLength: 9 }), fc.array(fc.boolean(), { minLength: 9 }));
    await fc.assert(
      fc.property(orders, async ([order, pauses]) => {
        const { runs, write } = folder({});
        for (const [i, [name, content]] of order.entries()) {
          write({ [name]: content });
          if (pauses[i]) await runs();
        }
        expect(brief(await runs())).toEqual(['1 passed 3', '2 failed 3', '3 passed 3']);
      }),
      { seed: 5, numRuns: 25 },
    );
  });
});

describe('as files change', () => {
  it('gives a new run for each overwrite, even with content seen before', async () => {
    const [green, red] = [
      datedXml('2026-01-05', { a: true }, { build: 1 }),
      datedXml('2026-01-06', { a: 'x' }, { build: 2 }),
    ];
    const { runs, write } = folder({});
    for (const content of [green, red, green, red, red]) {
      write({ 'junit.xml': content });
      await runs();
    }
    expect(brief(await runs())).toEqual(['1 passed 1', '2 failed 1', '1 passed 1', '2 failed 1']);
  });

  it('notices an overwrite that keeps the size and the date', async () => {
    const { runs, write, reports } = folder({});
    for (const name of ['a', 'b']) {
      write({ 'junit.xml': junitXml({ [name]: true }) });
      utimesSync(join(reports, 'junit.xml'), 1e9, 1e9);
      await runs();
    }
    expect(await runs()).toHaveLength(2);
  });

  it('lets a late shard complete its run', async () => {
    const { runs, write } = folder({ 'junit-1-of-2.xml': A });
    const [waiting] = await runs();
    expect(waiting.problems).toEqual([{ kind: 'damaged', message: 'Shard 2 of 2 is missing.' }]);
    write({ 'junit-2-of-2.xml': B });
    expect(await runs()).toMatchObject([{ id: waiting.id, outcome: 'passed', totals: { tests: 2 } }]);
  });

  it('does not keep the first shard’s number as the build', async () => {
    const { runs, write } = folder({ 'junit-1.xml': A });
    await runs();
    write({ 'junit-2.xml': B });
    expect(brief(await runs())).toEqual(['passed 2']);
  });

  it.each([
    ['alone', { 'junit.xml': A }, 'junit.xml', ['passed 1', 'failed 1']],
    ['in a series', { 'results-1.xml': A }, 'results-2.xml', ['passed 1', '2 failed 1']],
    ['among classes', { 'TEST-b.xml': B }, 'TEST-a.xml', ['failed 2']],
    ['in a build', { 'build-1/b.xml': B }, 'build-1/a.xml', ['1 failed 2']],
  ])('reads a report that is being written %s once it is whole', async (_where, files, name, expected) => {
    const { runs, write, reports } = folder(files);
    await runs();
    write({ [name]: '' });
    for (const part of [A_RED.slice(0, 60), A_RED.slice(60, -5), A_RED.slice(-5)]) {
      expect((await runs()).at(-1).outcome).toBe('damaged');
      appendFileSync(join(reports, name), part);
    }
    expect(brief(await runs())).toEqual(expected);
  });

  it('keeps a damaged run that the next build merely overwrote', async () => {
    const { runs, write } = folder({ 'junit.xml': A_RED.slice(0, -5) });
    await runs();
    write({ 'junit.xml': junitXml({ a: true, b: true }) });
    expect((await runs()).map(({ outcome }) => outcome)).toEqual(['damaged', 'passed']);
  });

  it('follows a folder of classes that a build rewrites one by one', async () => {
    const classes = (time) =>
      ['a', 'b', 'c'].map((name) => ({ [`TEST-${name}.xml`]: datedXml(time, { [name]: true }) }));
    const { runs, write } = folder(Object.assign({}, ...classes('2026-01-05T10:00Z')));
    await runs();
    const states = [];
    for (const file of classes('2026-01-05T11:00Z')) {
      write(file);
      states.push((await runs()).slice(1).map(({ scope, outcome, totals }) => `${scope} ${outcome} ${totals.tests}`));
    }
    expect(states).toEqual([['filtered passed 1'], ['full damaged 2'], ['full passed 3']]);
  });

  it('counts a class that the next build rewrote with the same bytes', async () => {
    const { runs, write, resetDates } = folder({ 'TEST-a.xml': A, 'TEST-b.xml': B });
    resetDates();
    await runs();
    write({ 'TEST-a.xml': A_RED, 'TEST-b.xml': B });
    expect(brief(await runs())).toEqual(['passed 2', 'failed 2']);
  });

  it('keeps history when files are moved or removed', async () => {
    const { runs, reports } = folder({ 'junit.xml': A });
    const first = await runs();
    renameSync(join(reports, 'junit.xml'), join(reports, 'old.xml'));
    expect(await runs()).toEqual(first);
    rmSync(reports, { recursive: true });
    expect(await runs()).toEqual(first);
  });
});
