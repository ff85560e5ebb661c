import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { coverageReader } from '../../src/adapters/driven/formats/coverage/coverage-reader.js';
import { fakeCoverageReader } from '../fakes/coverage-reader.js';
import { scratch } from '../support/scratch.js';

const lines = { covered: 1, total: 2 };

/** Each holds an older report in `api` and a newer one in `web`. */
const adapters = {
  disk() {
    const lcov = 'SF:cart.js\nDA:1,1\nDA:2,0\nend_of_record\n';
    const root = scratch({ 'api/lcov.info': lcov, 'web/lcov.info': lcov, 'node_modules/x/lcov.info': lcov });
    utimesSync(join(root, 'api/lcov.info'), 1, 1);
    return { root, reader: coverageReader };
  },
  fake() {
    const files = [{ file: 'cart.js', lines }];
    return {
      root: '/p',
      reader: fakeCoverageReader({
        '/p/api/lcov.info': { modifiedAt: 1, files },
        '/p/web/lcov.info': { modifiedAt: 2, files },
      }),
    };
  },
};

describe.each(Object.entries(adapters))('CoverageReader: %s', (_, create) => {
  const { root, reader } = create();

  it('finds the latest report first', async () => {
    const paths = async (location) =>
      (await reader.find(join(root, location))).map(({ path }) => path.slice(root.length));
    expect(await paths('.')).toEqual(['/web/lcov.info', '/api/lcov.info']);
    expect(await paths('api/lcov.info')).toEqual(['/api/lcov.info']);
    expect(await paths('absent')).toEqual([]);
  });

  it('gives totals and files', async () => {
    expect(await reader.read(join(root, 'web/lcov.info'))).toMatchObject({
      format: 'lcov',
      totals: { lines },
      files: [{ file: 'cart.js', lines }],
    });
  });

  it('refuses a missing file', async () => {
    await expect(reader.read(join(root, 'gone.info'))).rejects.toMatchObject({
      kind: 'input',
      message: expect.stringContaining('missing'),
    });
  });
});
