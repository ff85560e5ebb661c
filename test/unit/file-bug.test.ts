import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileBug } from '../../src/application/bugs/file-bug.js';
import { fakeBugLedger } from '../fakes/bug-ledger.js';
import { testCall } from '../support/call.js';
import { scratch } from '../support/scratch.js';
import { bugReport, SERVICES } from '../support/trackers.js';
import { createWorkspace } from '../../src/adapters/driven/files/workspace.js';

const CREATE = /^POST .*\/issues?$/;
const COMMENT = /^POST .*\/(comments?|notes)$/;
let server;
afterEach(() => server.close());

/** A machine has its own ledger. */
function machineFor(tracker, policy = {}) {
  const ledger = fakeBugLedger();
  return async (report = {}, options = {}) => {
    const call = testCall();
    const all = { ledger, reopen: true, labels: [], leaseMs: 60_000, ...policy, ...options };
    return { ...(await fileBug(bugReport(report), tracker, all, call)), notes: call.notes };
  };
}

describe.each(Object.entries(SERVICES))('one bug per cause in %s', (_name, { start, connect }) => {
  const machine = (policy) => machineFor(connect(server.env), policy);
  const shape = () => server.bugs().map(({ open, comments }) => `${open ? 'open' : 'closed'} ${comments.length}`);
  beforeEach(async () => {
    server = await start();
    server.state.lagging = true;
  });

  it('comments once for each later run, from any machine, while search lags', async () => {
    const [here, there] = [machine(), machine()];
    const actions = [];
    for (const [file, run] of [
      [here, '1'],
      [here, '1'],
      [there, '1'],
      [there, '2'],
      [here, '2'],
      [here, '3'],
    ]) {
      actions.push((await file({ run })).action);
    }
    expect(actions).toEqual(['created', 'unchanged', 'unchanged', 'commented', 'unchanged', 'commented']);
    expect(shape()).toEqual(['open 2']);
  });

  it('finds an old bug under a hundred newer ones, by a fingerprint that it shares', async () => {
    server.state.lagging = false;
    await machine()({ cause: ['a', 'b'] });
    const project = await connect(server.env).open(testCall());
    for (let i = 0; i < 101; i++) await project.create(bugReport({ cause: `other ${i}` }));
    expect((await machine()({ cause: [...'stuvwxyb'] })).action).toBe('unchanged');
  });

  it('files and comments once under parallel calls, and keeps different causes apart', async () => {
    const file = machine();
    for (const run of '12') await Promise.all([...'aaabbb'].map((cause) => file({ cause, run })));
    expect(shape()).toEqual(['open 1', 'open 1']);
  });

  it('keeps two causes in their own bugs after a run in which they looked like one', async () => {
    const file = machine();
    await file({ cause: 'a' });
    const second = await file({ cause: 'b' });
    await file({ cause: ['a', 'b'], run: '2' });
    await file({ cause: ['b', 'a'], run: '2' });
    expect((await file({ cause: 'b', run: '3' })).bug.key).toBe(second.bug.key);
    expect((await file({ cause: 'a', run: '3' })).bug.key).not.toBe(second.bug.key);
  });

  it('withdraws its bug when another machine filed one at the same moment', async () => {
    const tracker = connect(server.env);
    const overtaken = {
      ...tracker,
      async open(work) {
        const project = await tracker.open(work);
        return { ...project, create: (report) => machine()().then(() => project.create(report)) };
      },
    };
    const { bug, notes } = await machineFor(overtaken)();
    expect(shape()).toEqual(['open 0', 'closed 1']);
    expect(bug.key).toMatch(/1$/);
    expect(notes[0]).toContain('same moment');
  });

  it.each([{ drop: true }, { status: 504 }])('finds what a write did after a lost reply: %j', async (fault) => {
    const file = machine();
    server.fail(CREATE, { ...fault, afterHandling: true });
    server.fail(COMMENT, { ...fault, afterHandling: true });
    expect((await file()).action).toBe('created');
    expect((await file({ run: '2' })).action).toBe('commented');
    expect(shape()).toEqual(['open 1']);
  });

  it('does not repeat a create that failed, until it is asked again', async () => {
    const file = machine({ leaseMs: 200 });
    server.fail(CREATE, { status: 502 });
    await expect(file()).rejects.toThrow('may yet take effect');
    expect(server.seen(CREATE)).toHaveLength(1);
    expect((await file()).action).toBe('created');
  });

  it('waits out a rate limit', async () => {
    server.fail(CREATE, { status: 429, headers: { 'retry-after': '0' } });
    await machine()();
    expect(shape()).toEqual(['open 0']);
  });

  it('reopens a closed bug only for a run after its closing', async () => {
    await machine()({ seenAt: 1000 });
    server.closeBug(0, { at: 5000 });
    expect(await machine()({ run: '2', seenAt: 2000 })).toMatchObject({
      action: 'commented',
      bug: { state: 'closed' },
    });
    expect((await machine()({ run: '3', seenAt: 9000 })).action).toBe('reopened');
    expect(shape()).toEqual(['open 2']);
  });

  it('leaves a declined bug closed, unless forced', async () => {
    const file = machine();
    await file();
    server.closeBug(0, { at: 0, declined: true });
    expect((await file({ run: '2' })).action).toBe('commented');
    expect((await file({ run: '2' }, { force: true })).action).toBe('reopened');
  });

  it.each(['refused', 'turned off'])('links a new bug when reopening is %s', async (why) => {
    const file = machine({ reopen: why === 'refused' });
    server.state.canReopen = why !== 'refused';
    const first = await file();
    server.closeBug(0, { at: 0 });
    expect((await file({ run: '2' })).action).toBe('linked');
    expect((await machine()({ run: '3' })).action).toBe('commented');
    expect(shape()).toEqual(['closed 0', 'open 1']);
    expect(server.bugs()[1].text).toContain(first.bug.url);
    if (server.links) expect(server.links).toEqual([['QA-2', 'QA-1']]);
  });

  it('files again after the bug was deleted', async () => {
    const file = machine();
    await file();
    server.deleteBug(0);
    expect((await file()).action).toBe('created');
  });

  it('takes a bad token for an error, not for an empty tracker', async () => {
    const bad = { ...server.env, JIRA_API_TOKEN: 'expired', GITHUB_TOKEN: 'expired', GITLAB_TOKEN: 'expired' };
    await expect(machineFor(connect(bad))()).rejects.toMatchObject({ remedy: expect.stringContaining('_TOKEN') });
    expect(server.seen(CREATE)).toEqual([]);
  });
});

describe('Jira', () => {
  const file = (report, settings) => machineFor(SERVICES.Jira.connect(server.env, settings))(report);
  beforeEach(async () => (server = await SERVICES.Jira.start()));

  it('takes a scoped token to the gateway, and links to the site', async () => {
    server.state.scopedToken = true;
    expect((await file()).bug.url).toBe(`${server.url}/browse/QA-1`);
    expect(server.seen(CREATE)[0].url.pathname).toBe('/ex/jira/cloud-1/rest/api/3/issue');
  });

  it('checks the type, the priority and required fields before it writes', async () => {
    server.addField('customfield_1', 'Team', {
      required: true,
      schema: { type: 'array' },
      allowedValues: [{ id: '7', value: 'Web' }],
    });
    await expect(file({}, { issueType: 'Defect' })).rejects.toMatchObject({
      remedy: expect.stringContaining('Epic, Bug'),
    });
    await expect(file({ priority: 'Urgent' })).rejects.toMatchObject({ remedy: 'Use one of: High, Medium, Low.' });
    await expect(file()).rejects.toThrow('"Team" (customfield_1: Web)');
    expect(server.seen(CREATE)).toEqual([]);
    await file({ priority: 'low' }, { fields: { team: 'web' } });
    expect(server.issues[0].fields).toMatchObject({ priority: { id: '3' }, customfield_1: [{ id: '7' }] });
  });

  it('files once in a project without labels or priorities', async () => {
    server.state.screen = server.state.screen.filter(({ fieldId }) => !/labels|priority/.test(fieldId));
    expect((await file({ priority: 'High', labels: ['web'] })).notes).toHaveLength(2);
    await file({ cause: 'other' });
    expect((await file()).action).toBe('unchanged');
  });

  it('attaches only pictures and traces inside the workspace, each once', async () => {
    const root = scratch({ 'a/shot.png': 'a', 'b/shot.png': 'b', 'huge.png': 'x'.repeat(200), '.env': 'secret' });
    const outside = join(scratch({ 'out.png': 'x' }), 'out.png');
    symlinkSync(outside, join(root, 'escape.png'));
    symlinkSync(join(root, '.env'), join(root, 'env.png'));
    server.state.uploadLimit = 100;
    server.fail(/attachments/, { drop: true, afterHandling: true });
    const names = ['a/shot.png', 'b/shot.png', 'huge.png', 'escape.png', 'env.png', 'gone.png'];
    const attachments = [...names.map((name) => join(root, name)), outside];
    const { attached, notes } = await file({ attachments }, { workspace: createWorkspace(root) });
    expect(attached).toEqual(['shot.png', '2-shot.png']);
    expect(server.issues[0].fields.attachment.map(({ filename }) => filename)).toEqual(attached);
    expect(notes).toHaveLength(5);
  });
});
