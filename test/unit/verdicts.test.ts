import * as fc from 'fast-check';
import { commitOf, many, passes, rerunsOf, runsWith, told } from '../support/told-history.js';

const verdictOf = async (strips, options?) => (await (await told(strips, options)).failure()).verdict;
const verdictsOf = async (strips, options?) =>
  new Set((await (await told(strips, options)).triage()).failures.map(({ verdict }) => verdict));

describe('one test', () => {
  it.each([
    ['regression', 'keeps failing after many passes', `${passes(20)}FFFF`],
    ['regression', 'keeps failing through skips and missing shards', `${passes(20)}FsF-FF`],
    ['regression', 'is a known flake, but keeps failing in a new way', '..T...T..T....T..GGGG'],
    ['flaky', 'passed on a retry in its very first run', 'f'],
    ['flaky', 'has failed this way and recovered before', '..T...T..T....T...T'],
    ['undecided', 'fails in its very first run', 'F'],
    ['undecided', 'times out for the first time', `${passes(10)}T`],
  ])('is %s when it %s', async (verdict, _, strip) => {
    expect(await verdictOf({ pays: strip })).toBe(verdict);
  });

  it.each([{ dirty: 'edit' }, { branch: 'wip' }])(
    'blames a change (%j) only if the test has passed without it',
    async (change) => {
      expect(await verdictOf({ pays: 'F' }, { facts: { 1: change }, defaultBranch: 'main' })).toBe('undecided');
      expect(await verdictOf({ pays: '...F' }, { facts: { 4: change } })).toBe('regression');
    },
  );

  it('is not waved through as a flake when it fails in a new way', async () => {
    const failure = await (await told({ pays: '..T...T..T....T..G' })).failure();
    expect(failure.verdict).not.toBe('flaky');
    expect(failure.evidence.join(' ')).toContain('another error');
  });

  it('is flaky once it passes on the same code, and fixed if that took an edit', async () => {
    const rerun = await told({ pays: '..F.' }, { facts: rerunsOf(3, [4]) });
    expect(await rerun.failure()).toMatchObject({ verdict: 'flaky', passedOnSameCode: true });
    expect(await rerun.flaky()).toEqual(['Cart::pays']);

    const edited = await told({ pays: '..F.' }, { facts: { 4: { commit: commitOf(3), dirty: 'edit' } } });
    expect(await edited.flaky()).toEqual([]);
  });

  it('becomes a regression after as many failed reruns as it asked for', async () => {
    const { rerunsToSettle } = await (await told({ pays: '.T' })).failure();
    const reruns = Array.from({ length: rerunsToSettle }, (_, n) => n + 3);
    const settled = await told({ pays: `.T${'T'.repeat(rerunsToSettle)}` }, { facts: rerunsOf(2, reruns) });
    expect(rerunsToSettle).toBeGreaterThan(3);
    expect(await settled.failure()).toMatchObject({ verdict: 'regression', rerunsToSettle: 0 });
  });
});

describe('many tests at once', () => {
  it('are an outage when they cannot reach a host, from the very first run', async () => {
    expect(await verdictsOf(many(6, 'D'))).toEqual(new Set(['outage']));
    expect(await verdictsOf(many(6, `${passes(10)}N`))).toEqual(new Set(['outage']));
  });

  it('are no outage by their number alone', async () => {
    expect(await verdictsOf(many(30, `${passes(10)}G`))).toEqual(new Set(['regression']));
    expect(await verdictsOf(many(30, 'F', 'Cart'))).not.toContain('outage');
  });

  it('are an outage in any words once they recover by themselves, and make nothing flaky', async () => {
    const history = await told(many(12, '.....U......U....'));
    expect(await history.kinds()).toEqual(['outage']);
    expect(await history.flaky()).toEqual([]);
  });

  it('form one incident for each onset, with its range of builds', async () => {
    const history = await told({ ...many(3, `${passes(8)}GGGGGGGG`), 'Search::finds': `${passes(12)}FFFF` });
    expect((await history.ranges()).sort()).toEqual(['12..13', '8..9']);
    expect((await history.triage()).causes.map(({ tests }) => tests.length)).toEqual([3, 1]);
  });
});

describe('a history', () => {
  it('traces an open streak back past the window', async () => {
    const history = await told({ pays: `${passes(5)}${'F'.repeat(30)}` });
    expect(await history.ranges({ last_n: 10 })).toEqual(['5..6']);
  });

  it("makes nothing flaky or broken of a branch's own breakage", async () => {
    const history = await told({ pays: '...F..F..F..F..' }, { facts: runsWith([4, 7, 10, 13], { branch: 'wip' }) });
    expect([await history.flaky(), await history.ranges()]).toEqual([[], []]);
    expect((await history.failure(13)).verdict).toBe('regression');
  });

  it('tells a branch that the default branch is broken already', async () => {
    const history = await told({ pays: `${passes(10)}FFFFF` }, { facts: { 15: { branch: 'wip' } } });
    const [cause] = (await history.triage()).causes;
    expect([cause.firstBad.build, cause.evidence[0]]).toEqual(['11', expect.stringContaining('Already failing')]);
  });

  it('keeps environments apart', async () => {
    const facts = runsWith([2, 4, 6, 8, 10, 12, 14, 16], { environment: 'staging' });
    const history = await told({ pays: '.......F.F.F.F.F' }, { facts });
    expect([await history.flaky(), await history.ranges()]).toEqual([[], ['6..8']]);
  });

  it('ranks first the commit that touches a file in the stack', async () => {
    const errors = { F: { message: 'no rate', stack: 'Error: no rate\n    at total (/app/src/cart.ts:3:1)' } };
    const shas = [commitOf(9), 'b1', 'b2', commitOf(10)];
    const commits = ['src/cart.ts', 'README.md', 'src/cart.ts', 'src/search.ts'].map((file, n) => ({
      sha: shas[n],
      files: [file],
    }));
    const { analyst } = await told({ pays: `${passes(9)}FFFF` }, { errors, commits });
    expect((await analyst.incidents({}))[0].commits[0]).toMatchObject({ sha: 'b2', touches: ['src/cart.ts'] });
  });

  it('judges each run as if no later one existed', () => {
    const strip = fc.string({ unit: fc.constantFrom(...'......FGTNfs'), minLength: 12, maxLength: 12 });
    const brief = ({ failures }) => failures.map(({ id, verdict, confidence }) => [id, verdict, confidence]);
    return fc.assert(
      fc.property(
        fc.array(strip, { minLength: 1, maxLength: 4 }),
        fc.integer({ min: 1, max: 12 }),
        async (strips, n) => {
          const upTo = (end) => Object.fromEntries(strips.map((each, i) => [`Area${i}::t`, each.slice(0, end)]));
          const judged = await (await told(upTo(12))).triage(n);
          expect(brief(judged)).toEqual(brief(await (await told(upTo(n))).triage()));
          for (const { chances, confidence } of judged.failures) {
            expect(chances.regression + chances.flaky + chances.outage).toBeCloseTo(1);
            expect(confidence).toBeLessThan(1);
          }
        },
      ),
      { seed: 1, numRuns: 150 },
    );
  });
});

describe('a slow-down', () => {
  const noise = (id, n) => 1 + 0.05 * Math.sin(n * 7 + id.charCodeAt(4) * 3);
  const timings = async (factor) =>
    (await told(many(10, passes(40)), { ms: (id, n) => 1000 * noise(id, n) * factor(id, n) })).analyst.timings({});

  it('is found, with its build, on machines of any pace', async () => {
    const { degrading } = await timings((id, n) => (n % 3 ? 1 : 2.5) * (id.startsWith('Area3') && n >= 25 ? 1.6 : 1));
    expect(degrading).toMatchObject([{ id: 'Area3::case 3', since: { build: '25' } }]);
  });

  it("is the suite's when every test slows", async () => {
    const { degrading, slowerSuites } = await timings((_, n) => (n >= 25 ? 2 : 1));
    expect([degrading, slowerSuites]).toMatchObject([[], [{ since: { build: '25' } }]]);
  });

  it('is not one wild run', async () => {
    expect((await timings((id, n) => (id.startsWith('Area3') && n === 39 ? 30 : 1))).degrading).toEqual([]);
  });
});
