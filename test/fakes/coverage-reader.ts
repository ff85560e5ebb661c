import { sumOf } from '../../src/domain/coverage.js';
import { WhyredError } from '../../src/domain/errors.js';

/** Reports by absolute path, each `{ modifiedAt, files }`. */
export function fakeCoverageReader(reports = {}) {
  return {
    find: async (location) =>
      Object.entries(reports)
        .filter(([path]) => path === location || path.startsWith(`${location}/`))
        .map(([path, { modifiedAt }]) => ({ path, size: 1, modifiedAt }))
        .sort((a, b) => b.modifiedAt - a.modifiedAt),
    async read(path) {
      if (!reports[path]) throw new WhyredError('input', `${path} is missing.`);
      return { file: path, format: 'lcov', totals: sumOf(reports[path].files), files: reports[path].files };
    },
  };
}
