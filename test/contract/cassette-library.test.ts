import { createFileCassetteLibrary } from '../../src/adapters/driven/cassettes/file-library.js';
import { createWorkspace } from '../../src/adapters/driven/files/workspace.js';
import { fakeCassetteLibrary, harOf } from '../fakes/cassette-library.js';
import { scratch, writeFiles } from '../support/scratch.js';

function onDisk() {
  const root = scratch();
  return {
    ...createFileCassetteLibrary(createWorkspace(root)),
    record: (name, url) => writeFiles(root, { [`cassettes/${name}.har`]: harOf(url) }),
  };
}

describe.each([
  ['in memory', fakeCassetteLibrary],
  ['on disk', onDisk],
])('CassetteLibrary %s', (_, open) => {
  let library;
  const contents = async () =>
    Object.fromEntries(
      await Promise.all((await library.list()).map(async (one) => [one.name, (await library.read(one))[0].url])),
    );

  beforeEach(() => {
    library = open();
    library.record('shop/pay', 'old-pay');
    library.record('login', 'old-login');
  });

  it('lists by path, and reads exchanges', async () => {
    const cassettes = await library.list();
    expect(cassettes).toMatchObject([
      { name: 'login', path: 'cassettes/login.har', format: 'har' },
      { name: 'shop/pay' },
    ]);
    expect(await library.read(cassettes[0])).toMatchObject([{ method: 'GET', url: 'old-login', status: 200 }]);
  });

  it('restores what was removed or rewritten', async () => {
    const backup = await library.backUp();
    await library.remove((await library.list())[0]);
    library.record('shop/pay', 'new-pay');
    expect(await contents()).toEqual({ 'shop/pay': 'new-pay' });
    expect(await backup.restore()).toEqual(['cassettes/login.har', 'cassettes/shop/pay.har']);
    expect(await contents()).toEqual({ login: 'old-login', 'shop/pay': 'old-pay' });
  });

  it('leaves the kept cassette, and new ones', async () => {
    const backup = await library.backUp();
    library.record('login', 'new-login');
    library.record('ship', 'new-ship');
    expect(await backup.restore((await library.list())[0])).toEqual([]);
    expect(await contents()).toEqual({ login: 'new-login', ship: 'new-ship', 'shop/pay': 'old-pay' });
  });
});
