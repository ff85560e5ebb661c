import { scratch } from './scratch.js';

/** Each build has tests that no other has, so that every save also extends the test directory. */
const namesOf = (build, tests) =>
  Array.from({ length: tests }, (_, n) => (n < 3 ? `only in ${build} no ${n}` : `t${n}`));

export function reportOf(build: number, tests = 20) {
  const cases = namesOf(build, tests).map(
    (name, n) =>
      `<testcase classname="C" name="${name}" time="0.1">${n === 0 ? `<failure message="broke in ${build}"/>` : ''}</testcase>`,
  );
  const timestamp = new Date(Date.UTC(2024, 0, build)).toISOString();
  return `<testsuite name="C" timestamp="${timestamp}">${cases.join('\n')}</testsuite>`;
}

export function reportFiles(first: number, last: number, tests = 20) {
  const builds = Array.from({ length: last - first + 1 }, (_, n) => first + n);
  return Object.fromEntries(builds.map((build) => [`reports/build-${build}.xml`, reportOf(build, tests)]));
}

export const workspaceWithBuilds = (count: number, tests = 20) => scratch(reportFiles(1, count, tests));

/** Checks that every run in a store is one of these builds, whole and held once. Returns their numbers, in order. */
export async function wholeBuilds(store, tests = 20) {
  const builds = [];
  for (const { id, build } of (await store.listRuns()).toReversed()) {
    const results = await store.results(id);
    expect(results.map((result) => result.id).join()).toBe(
      namesOf(build, tests)
        .map((name) => `C::${name}`)
        .join(),
    );
    expect(results[0].error.message).toBe(`broke in ${build}`);
    builds.push(Number(build));
  }
  expect(new Set(builds).size).toBe(builds.length);
  return builds;
}

export const upTo = (last: number) => Array.from({ length: last }, (_, n) => n + 1);
