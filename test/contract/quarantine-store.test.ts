import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createWorkspace } from '../../src/adapters/driven/files/workspace.js';
import { createQuarantineFile } from '../../src/adapters/driven/quarantine/quarantine-file.js';
import { fakeQuarantineStore } from '../fakes/quarantine-store.js';
import { scratch } from '../support/scratch.js';

const entry = (id) => ({
  id,
  reason: 'races',
  owner: 'web',
  expires: '2030-02-13',
  knownErrors: [{ fingerprint: 'ab' }],
  passesToRelease: 9,
});

function fileStore(content) {
  const dir = scratch(content === undefined ? {} : { 'q.json': content });
  const text = () => readFileSync(join(dir, 'q.json'), 'utf8');
  return { ...createQuarantineFile(join(dir, 'q.json'), createWorkspace(dir)), text };
}

describe.each([
  ['fake', fakeQuarantineStore],
  ['file', fileStore],
])('the %s quarantine store', (_, create) => {
  it('starts empty and keeps every parallel update', async () => {
    const store = create();
    expect(await store.read()).toEqual([]);
    const entries = [...'abcdefgh'].map(entry);
    await Promise.all(entries.map((added) => store.update((stored) => [...stored, added])));
    expect(await store.read()).toEqual(entries);
  });

  it('changes nothing when a revision throws', async () => {
    const store = create();
    await store.update(() => [entry('a')]);
    await expect(store.update(() => JSON.parse('{'))).rejects.toThrow();
    expect(await store.read()).toEqual([entry('a')]);
  });
});

describe('a quarantine file edited by hand', () => {
  it.each([
    '2030-02-13',
    '2030/2/13',
    '13.02.2030',
    '2/13/2030',
    '13 Feb 2030',
    'February 13, 2030',
    '2030-02-13T23:00:00+09:00',
  ])('reads the date %s, in UTF-16 too', async (expires) => {
    const text = `\ufeff// held\r\n${JSON.stringify({ tests: [{ ...entry('a'), expires }] })}`;
    expect(await fileStore(Buffer.from(text, 'utf16le')).read()).toEqual([entry('a')]);
  });

  it.each(['01/02/2030', '2030-02-30', 'soon'])('names the date %s as uncertain', async (expires) => {
    await expect(fileStore({ tests: [{ ...entry('a'), expires }] }).read()).rejects.toThrow(
      `tests[0].expires: "${expires}"`,
    );
  });

  it('keeps added fields, and is left alone when it cannot be read', async () => {
    const store = fileStore({ tests: [{ ...entry('a'), ticket: 'QA-1' }] });
    await store.update((stored) => [...stored, entry('b')]);
    expect(store.text()).toContain('QA-1');
    const broken = fileStore('{"tests": [\n<<<<<<< HEAD');
    await expect(broken.update(() => [])).rejects.toThrow('line 2');
    expect(broken.text()).toContain('HEAD');
  });
});
