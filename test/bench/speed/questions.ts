import { ask, timed } from './measure.js';

/** Each history question, as a tool call whose arguments differ for every `n`, so that no answer can be a repeat. */
export function questions({ lastBuild, testIds }) {
  const window = (n) => ({ last_n: 99 - n });
  const build = (n) => String(lastBuild - 1 - n);
  return {
    triage: (n) => ({ run: build(n) }),
    find_flaky_tests: window,
    detect_regressions: window,
    get_failure_clusters: window,
    get_slowest_tests: window,
    get_pass_rate_trend: window,
    get_test_history: (n) => ({ testName: testIds[n % testIds.length] }),
    get_run_summary: (n) => ({ run: build(n) }),
    compare_runs: (n) => ({ run: build(n), base: build(n + 20) }),
    list_runs: (n) => ({ limit: 20 + n }),
  };
}

/** Contestants for `race`. Every call has an `n` of its own, so one tool cannot use another's analysis. */
export function askers(server, history) {
  const all = Object.entries(questions(history));
  const own = (round, index) => (round * all.length + index) % 50;
  return Object.fromEntries(
    all.map(([tool, input], index) => [tool, (round) => timed(() => ask(server, tool, input(own(round, index))))]),
  );
}
