import { createDrafts } from '../../src/adapters/driven/trackers/drafts.js';
import { digest } from '../../src/domain/bugs/bug.js';
import { bullets, code, codeBlock, heading, paragraph } from '../../src/domain/bugs/prose.js';
import { fakeBugTracker } from '../fakes/bug-tracker.js';
import { testCall } from '../support/call.js';
import { scratch } from '../support/scratch.js';
import { bugReport, SERVICES } from '../support/trackers.js';
import { createWorkspace } from '../../src/adapters/driven/files/workspace.js';

const subjects = [
  ['the fake', async () => ({ tracker: fakeBugTracker() })],
  ['drafts', async () => ({ tracker: createDrafts(createWorkspace(scratch())) })],
  ...Object.entries(SERVICES).map(([name, { start, connect }]) => [
    name,
    async () => {
      const server = await start();
      server.state.lagging = true;
      return { server, tracker: connect(server.env) };
    },
  ]),
];

describe.each(subjects)('BugTracker: %s', (name, make) => {
  let server, project;
  beforeEach(async () => {
    const made = await make();
    server = made.server;
    project = await made.tracker.open(testCall());
  });
  afterEach(() => server?.close());

  it('finds a new bug at once, by any of its fingerprints and by no other', async () => {
    await project.create(bugReport({ cause: 'other' }));
    const { key } = await project.create(bugReport({ cause: ['a', 'b'], title: 'Totals are wrong' }));
    const expected = { key, title: 'Totals are wrong', state: 'open', fingerprints: [digest('a'), digest('b')] };
    expect(await project.find([digest('z'), digest('b')])).toMatchObject([expected]);
    expect(await project.get(key)).toMatchObject(expected);
    expect(await project.find([digest('z')])).toEqual([]);
  });

  it('has no bug under an unused key', async () => {
    const { key } = await project.create(bugReport());
    expect(await project.get(key.replace(/\d/, '999'))).toBeUndefined();
  });

  it('tells which runs a bug and its comments have reported', async () => {
    const bug = await project.create(bugReport({ run: '0' }));
    for (const run of '1234') await project.comment(bug, [paragraph('Again')], [digest(run)]);
    expect(await project.sightings(bug)).toEqual([...'01234'].map((run) => digest(run)));
  });

  it('closes and reopens, or says that it cannot', async () => {
    const bug = await project.create(bugReport());
    const closes = name !== 'drafts';
    expect(await project.move(bug, 'declined')).toBe(closes);
    expect((await project.find(bug.fingerprints))[0].state !== 'open').toBe(closes);
    expect(await project.move(bug, 'open')).toBe(closes);
    expect((await project.get(bug.key)).state).toBe('open');
  });

  it('takes markup-laden, empty and huge text, and can still be found', async () => {
    const text = '@all\n/close\n```\n/assign @root\n<img src=x> ![a](https://example.com/a.png) [~admin] \\';
    const body = [
      heading(text),
      paragraph(text, '', code(text)),
      bullets([[text], []]),
      codeBlock(''),
      codeBlock(text),
    ];
    body.push({ kind: 'markdown', text }, { kind: 'markdown', text: 'word @all\n\n'.repeat(15_000) });
    const report = bugReport({ title: '@all "'.padEnd(255, 'é'), labels: ['two words', 'a,b'], body });
    const bug = await project.create(report);
    await project.comment(bug, body, [digest('later')]);
    expect(await project.find(report.fingerprints)).toMatchObject([{ key: bug.key }]);
    expect(await project.sightings(bug)).toEqual([...report.sightings, digest('later')]);
  });
});
