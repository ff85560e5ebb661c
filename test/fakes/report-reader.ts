import { createHash } from 'node:crypto';
import { combine } from '../../src/adapters/driven/formats/combine.js';
import { inNaturalOrder } from '../../src/domain/intake/order.js';

/** Reports by absolute path. Each is a part of a Report, such as `{ cases }`; change `files` to overwrite one. */
export function fakeReportReader(files = {}) {
  return {
    files,
    combine,
    readAhead(_coming, use) {
      return use(this.read);
    },
    async find(location) {
      const paths = Object.keys(files).filter((path) => path === location || path.startsWith(`${location}/`));
      return inNaturalOrder(paths, (path) => path).map((path) => ({
        path,
        size: JSON.stringify(files[path]).length,
        modifiedAt: 1,
      }));
    },
    async read({ path }, signal?) {
      signal?.throwIfAborted();
      const content = files[path] ?? { problems: [{ kind: 'damaged', message: `${path} is missing.`, file: path }] };
      return {
        digest: createHash('sha1').update(JSON.stringify(content)).digest('hex'),
        reports: [{ file: path, format: 'junit', cases: [], problems: [], metadata: {}, ...content }],
      };
    },
  };
}
