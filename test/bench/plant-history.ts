import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Each entry turns a random source into [type, message]. `subject` is fixed per planted fault. */
export const WORDING = {
  frame: (suite, line) => `    at ${suite.replaceAll('.', '/')}.spec.ts:${line}:11`,
  libraryFrame: (n) => `    at node_modules/runner/lib/worker${n}.js:${40 + n}:7`,
  flaky: [
    (r, subject) => ['TimeoutError', `Timeout ${r.pick([15000, 30000])}ms exceeded waiting for locator('#${subject}')`],
    (r, subject) => ['Error', `Element #${subject} is not attached to the DOM (handle ${r.hex(8)})`],
    (r, subject) => ['HttpError', `POST /${subject}/${r.int(1e5)} answered 504 Gateway Timeout`],
    (r, subject) => ['AssertionError', `expected ${subject} queue length ${r.int(9) + 1} to equal 0`],
  ],
  defect: [
    (r, subject) => ['AssertionError', `${subject} total: expected ${r.int(90)}.99 but received ${r.int(90) + 100}.00`],
    (r, subject) => ['TypeError', `Cannot read properties of undefined (reading '${subject}')`],
    (r, subject) => ['HttpError', `GET /${subject}/${r.hex(12)} answered 500 Internal Server Error`],
    (r, subject) => ['TimeoutError', `Timeout 30000ms exceeded waiting for locator('#${subject}-submit')`],
  ],
  outage: [
    (r, subject) => ['Error', `connect ECONNREFUSED ${subject}-svc:8080 (request ${r.hex(16)})`],
    (r, subject) => ['Error', `getaddrinfo ENOTFOUND ${subject}.staging.example`],
    (r, subject) => ['Error', `lease for ${subject} pool not granted, ticket ${r.int(1e6)}`],
  ],
};

const AREAS = ['cart', 'checkout', 'search', 'account', 'billing', 'catalog', 'shipping', 'review', 'admin', 'promo'];
const SYLLABLES = ['ka', 'lo', 'mi', 'ner', 'su', 'tor', 'vi', 'wen', 'zo', 'pa', 'ru', 'hin'];
const TESTS_PER_SUITE = 25;
const FIRST_BUILD = 1001;

export function randomSource(seed) {
  let state = seed >>> 0;
  const next = () => {
    state = (state + 0x6d2b79f5) >>> 0;
    let t = Math.imul(state ^ (state >>> 15), state | 1);
    t ^= t + Math.imul(t ^ (t >>> 7), t | 61);
    return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
  };
  const int = (n) => Math.floor(next() * n);
  const pick = (list) => list[int(list.length)];
  return {
    next,
    int,
    pick,
    between: (low, high) => low + int(high - low + 1),
    hex: (n) => Array.from({ length: n }, () => int(16).toString(16)).join(''),
    word: () => pick(SYLLABLES) + pick(SYLLABLES) + pick(SYLLABLES),
    normal: () => Math.sqrt(-2 * Math.log(1 - next())) * Math.cos(2 * Math.PI * next()),
  };
}

const escapeXml = (text) =>
  text.replace(/[&<>"]/g, (c) => ({ '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' })[c]);

/** Writes a history of JUnit reports with known faults: `reports/build-N.xml`, and `truth.json` for what was planted. */
export function plant(out, { runs, tests: testCount, seed, wording = WORDING }) {
  if (runs < 30 || testCount < 500) throw new Error('needs at least 30 runs and 500 tests');
  const r = randomSource(seed);
  const tests = Array.from({ length: testCount }, (_, i) => {
    const suiteNumber = Math.floor(i / TESTS_PER_SUITE);
    const suite = `shop.${AREAS[suiteNumber % AREAS.length]}.part${suiteNumber}`;
    const name = `handles ${r.word()} case ${i}`;
    return { suite, name, id: `${suite}::${name}`, seconds: Math.exp(r.normal() - 0.5) + 0.2, born: 0, episodes: 0 };
  });
  const unused = tests
    .map((test) => [r.next(), test])
    .sort((a, b) => a[0] - b[0])
    .map(([, test]) => test);
  const take = (n) => unused.splice(0, n);
  const share = (fraction, least) => Math.max(least, Math.round(testCount * fraction));
  const fault = (kind) => ({ word: r.pick(wording[kind]), subject: r.word(), line: r.between(10, 300) });

  // Every seventh run is a branch whose own breakage says nothing about main.
  const history = Array.from({ length: runs }, (_, i) => ({
    build: String(FIRST_BUILD + i),
    commit: r.hex(40),
    branch: i % 7 === 3 && i < runs - 6 ? `feature/${r.word()}` : 'main',
    pace: r.next() < 0.12 ? 1.6 + r.next() : Math.exp(0.05 * r.normal()),
  }));
  const mainRuns = history.flatMap((run, i) => (run.branch === 'main' ? [i] : []));
  const outageRuns = new Set();
  while (outageRuns.size < Math.max(3, Math.round(runs / 15))) outageRuns.add(r.pick(mainRuns.slice(2, -4)));
  const onsets = mainRuns.filter((i) => !outageRuns.has(i) && !outageRuns.has(i - 1));
  const lateOnsets = onsets.filter((i) => i >= runs - 20 && i <= runs - 4);

  const flaky = take(share(0.03, 20));
  for (const test of flaky) test.flake = { ...fault('flaky'), rate: 0.04 + 0.3 * r.next() ** 2 };

  const breakTests = (group, from, until) => {
    const cause = fault('defect');
    for (const test of group) test.defect = { ...cause, from, until };
  };
  for (let n = share(0.004, 6); n > 0; n--) breakTests(take(r.pick([1, 1, 2, 4, 9])), r.pick(lateOnsets), runs);
  // A known flake that then breaks for real, with another error.
  for (const test of flaky.slice(0, share(0.002, 3))) breakTests([test], r.pick(lateOnsets), runs);
  // Regressions that were fixed: neither open nor flaky.
  for (let n = share(0.004, 6); n > 0; n--) {
    const from = r.pick(onsets.filter((i) => i > 3 && i < runs - 14));
    breakTests(take(r.pick([1, 2, 5])), from, from + r.between(4, 8));
  }
  const slower = take(share(0.005, 6));
  for (const test of slower) test.slow = { from: r.between(runs - 20, runs - 10), factor: 1.6 + 1.4 * r.next() };
  for (const test of take(share(0.01, 5))) test.born = r.between(1, runs - 1);
  for (const test of take(share(0.01, 5))) test.skipped = true;
  // The same tests lean on shared services, and the same tests break on branches, again and again.
  const dependent = take(share(0.03, 30));
  const branchProne = take(share(0.01, 10));

  mkdirSync(join(out, 'reports'), { recursive: true });
  history.forEach((run, i) => {
    const struck = new Map();
    const strike = (pool, odds, cause) =>
      pool.forEach((test, k) => (k < 3 || r.next() < odds) && struck.set(test, cause));
    if (outageRuns.has(i)) strike(dependent, 0.15 + 0.8 * r.next(), fault('outage'));
    if (run.branch !== 'main') strike(branchProne, 0.3, fault('defect'));
    const stamp = new Date(Date.UTC(2026, 0, 1) + i * 6 * 3600e3).toISOString();
    const properties = ['build', 'commit', 'branch']
      .map((key) => `<property name="${key}" value="${run[key]}"/>`)
      .join('');
    const lines = ['<?xml version="1.0" encoding="UTF-8"?>', '<testsuites>'];
    for (let start = 0; start < testCount; start += TESTS_PER_SUITE) {
      const members = tests.slice(start, start + TESTS_PER_SUITE).filter((test) => test.born <= i);
      lines.push(
        `<testsuite name="${tests[start].suite}" timestamp="${stamp}" tests="${members.length}"><properties>${properties}</properties>`,
      );
      for (const test of members) {
        const broken = test.defect && i >= test.defect.from && i < test.defect.until;
        const flaked = !broken && test.flake && r.next() < test.flake.rate;
        if (run.branch === 'main') {
          if (flaked && !test.flakedLast) test.episodes++;
          test.flakedLast = flaked;
        }
        const cause = broken ? test.defect : flaked ? test.flake : struck.get(test);
        const seconds =
          test.seconds *
          run.pace *
          Math.exp(0.12 * r.normal()) *
          (test.slow && i >= test.slow.from ? test.slow.factor : 1);
        const open = `<testcase classname="${test.suite}" name="${test.name}" time="${test.skipped ? 0 : seconds.toFixed(3)}"`;
        if (test.skipped) lines.push(`${open}><skipped/></testcase>`);
        else if (!cause) lines.push(`${open}/>`);
        else {
          const [type, message] = cause.word(r, cause.subject);
          const stack = [
            `${type}: ${message}`,
            wording.frame(test.suite, cause.line),
            ...Array.from({ length: 14 }, (_, n) => wording.libraryFrame(n)),
          ];
          lines.push(
            `${open}><failure type="${escapeXml(type)}" message="${escapeXml(message)}">${escapeXml(stack.join('\n'))}</failure></testcase>`,
          );
        }
      }
      lines.push('</testsuite>');
    }
    writeFileSync(join(out, 'reports', `build-${run.build}.xml`), `${lines.join('\n')}\n</testsuites>\n`);
  });

  const isOpen = (test) => test.defect?.until === runs;
  const isPlainlyFlaky = (test) => test.episodes >= 2 && !isOpen(test);
  const truth = {
    flaky: flaky.filter(isPlainlyFlaky).map((test) => test.id),
    // Planted as flaky but seen to fail at most once, or now broken: either answer is fair.
    flakyUnscored: flaky.filter((test) => !isPlainlyFlaky(test)).map((test) => test.id),
    regressions: tests.filter(isOpen).map((test) => ({ id: test.id, firstBadBuild: history[test.defect.from].build })),
    // The last run's failures whose cause the history shows.
    latest: tests
      .filter((test) => isOpen(test) || (test.flakedLast && test.episodes >= 3))
      .map((test) => ({ id: test.id, verdict: isOpen(test) ? 'regression' : 'flaky' })),
    outageBuilds: [...outageRuns].map((i) => history[i].build).sort(),
    slower: slower.map((test) => test.id),
  };
  writeFileSync(join(out, 'truth.json'), `${JSON.stringify(truth, null, 1)}\n`);
  return truth;
}
