import { STATUS_CODE } from '../../src/domain/history.js';
import { addsNothingTo } from '../../src/domain/run.js';
import type { HistoryStore } from '../../src/ports/history-store.js';

const hasFailed = ({ status }) => status === 'failed' || status === 'flaky';
const inOrder = (a, b) => a.startedAt - b.startedAt || Number(a.id.slice(1)) - Number(b.id.slice(1));

export function fakeHistoryStore(): HistoryStore {
  const stored = new Map();
  const pruned = new Map();
  const marks = new Map();
  const numbers = new Map();
  let lastRun = 0;
  let revision = 0;

  const byId = (id) => [...stored.values()].find(({ run }) => run.id === id);
  const saveMarks = (added) => added?.forEach((value, name) => marks.set(name, value));

  function pack(run, results) {
    for (const { id } of results) if (!numbers.has(id)) numbers.set(id, numbers.size);
    return {
      run,
      tests: Uint32Array.from(results, ({ id }) => numbers.get(id)),
      statuses: Uint8Array.from(results, ({ status }) => STATUS_CODE[status]),
      durations: Float32Array.from(results, ({ durationMs }) => durationMs),
      failures: results.filter(hasFailed).map(({ id, status, error = { message: '' }, attempts }) => ({
        test: numbers.get(id),
        status,
        error,
        failedAttempts: attempts?.filter(hasFailed).length || 1,
      })),
    };
  }

  return {
    async saveRun(key, revise, added) {
      const old = stored.get(key);
      const record = revise(old && { run: old.run, results: old.results, parts: old.parts });
      saveMarks(added);
      if (record === null && stored.delete(key)) {
        revision++;
        return { run: undefined, change: 'removed' };
      }
      if (!record || (!old && pruned.has(key) && addsNothingTo(pruned.get(key), record.parts))) {
        return { run: old?.run, change: 'none' };
      }
      const run = { ...record.run, key, id: old?.run.id ?? `r${++lastRun}` };
      const results = record.results.map((result) => (hasFailed(result) ? result : { ...result, output: undefined }));
      stored.set(key, { run, results, parts: record.parts, packed: pack(run, results) });
      revision++;
      return { run, change: old ? 'revised' : 'added' };
    },
    async listRuns({ commitPrefix, before, after, limit, ...equal } = {}) {
      return [...stored.values()]
        .map(({ run }) => run)
        .filter((run) => Object.entries(equal).every(([field, value]) => value === undefined || run[field] === value))
        .filter((run) => commitPrefix === undefined || run.commit?.toLowerCase().startsWith(commitPrefix.toLowerCase()))
        .filter((run) => (!before || inOrder(run, before) < 0) && (!after || inOrder(run, after) > 0))
        .sort((a, b) => inOrder(b, a))
        .slice(0, limit);
    },
    suites: async () => [...new Set([...stored.values()].map(({ run }) => run.suite))].sort(),
    packedRuns: async (runs) => runs.flatMap(({ id }) => byId(id)?.packed ?? []),
    async testDirectory() {
      const ids = [...numbers.keys()];
      const known = new Map(numbers);
      return { size: ids.length, idOf: (test) => ids[test], numberOf: (id) => known.get(id) };
    },
    results: async (runId, { ids, statuses } = {}) =>
      (byId(runId)?.results ?? []).filter(
        ({ id, status }) => (!ids || ids.includes(id)) && (!statuses || statuses.includes(status)),
      ),
    parts: async (runId) => byId(runId)?.parts ?? [],
    marks: async (prefix) => new Map([...marks].filter(([name]) => name.startsWith(prefix))),
    saveMarks: async (added) => saveMarks(added),
    async pruneRuns(runs) {
      for (const { run, parts } of runs.flatMap(({ id }) => byId(id) ?? [])) {
        pruned.set(run.key, parts);
        stored.delete(run.key);
        revision++;
      }
    },
    revision: async () => String(revision),
    close: async () => {},
  };
}
