import { setImmediate as nextTurn } from 'node:timers/promises';
import { messageOf, WhyredError } from '../../../domain/errors.js';
import { joinRun, withoutParts } from '../../../domain/intake/join-run.js';
import type { TestRun } from '../../../domain/run.js';
import type { Mask } from '../../../domain/secrets.js';
import type { HistoryStore } from '../../../ports/history-store.js';
import type { ReportReader } from '../../../ports/report-reader.js';
import type { FolderSource, ImportRequest, Receiver, ReportSource } from '../../../ports/report-source.js';
import { token } from '../../../ports/token.js';
import type { Work } from '../../../ports/work.js';
import { sharedPass } from './shared-pass.js';

/** A run that a source delivered, and what that did to the history. */
export interface Taken {
  readonly run: TestRun;
  readonly change: 'added' | 'revised' | 'none';
}

/** Brings the store up to date with the report sources. */
export interface Intake {
  /**
   * Imports what is new in the report folders and, when asked, in CI. It is quick when nothing is new, and parallel
   * calls share one pass. What it assumed or could not fetch becomes a note.
   */
  catchUp(work: Work, options?: { readonly remote?: boolean }): Promise<void>;
  /** Runs `produce`, whose caller stores the run itself, and keeps the reports that it leaves from being imported. */
  withOwnReports<T>(locations: readonly string[], produce: () => Promise<T>): Promise<T>;
  import(request: ImportRequest, work: Work): Promise<{ readonly files: number; readonly taken: readonly Taken[] }>;
  /** Fetches what is new in CI. Unlike `catchUp`, it fails when it cannot. */
  sync(work: Work, builds?: number): Promise<{ readonly sources: readonly string[]; readonly taken: readonly Taken[] }>;
}

export const INTAKE = token<Intake>('Intake');

export interface IntakeDeps {
  readonly store: HistoryStore;
  readonly reader: ReportReader;
  readonly mask: Mask;
  readonly folders: FolderSource;
  /** Called on first use, so that a local question loads no HTTP client. */
  remotes(): Promise<readonly ReportSource[]>;
}

const UNWATCHED: Work = { signal: new AbortController().signal, progress() {}, note() {} };

export function createIntake({ store, reader, mask, folders, remotes }: IntakeDeps): Intake {
  const joining = { mask, combine: reader.combine };

  function receiver(taken = new Map<string, Taken>()): Receiver {
    return {
      marks: (prefix) => store.marks(prefix),
      revision: () => store.revision(),
      saveMarks: (marks) => store.saveMarks(marks),
      async deliver({ facts, pieces, marks }) {
        const { run, change } = await store.saveRun(
          facts.key,
          (stored) => joinRun(stored, facts, pieces, joining),
          marks,
        );
        if (run && change !== 'removed') {
          const before = taken.get(facts.key)?.change;
          taken.set(facts.key, { run, change: before === undefined || before === 'none' ? change : before });
        }
        // The embedded store never waits, so without this a long import would keep the server from answering.
        await nextTurn();
      },
      async withdraw(key, parts) {
        await store.saveRun(key, (stored) => stored && withoutParts(stored, parts, joining));
      },
    };
  }

  async function sync(work: Work, builds?: number): ReturnType<Intake['sync']> {
    const taken = new Map<string, Taken>();
    const sources = await remotes();
    for (const source of sources) await source.collect(receiver(taken), work, builds);
    return { sources: sources.map(({ name }) => name), taken: [...taken.values()] };
  }

  const scanFolders = sharedPass((work) => folders.collect(receiver(), work));
  const tryRemotes = sharedPass(async (work) => {
    try {
      await sync(work);
    } catch (error) {
      work.signal.throwIfAborted();
      if (!(error instanceof WhyredError) || error.kind === 'store') throw error;
      work.note(
        `Could not fetch new runs from CI, so this may be out of date: ${messageOf(error)} ${error.remedy ?? ''}`.trim(),
      );
    }
  });

  return {
    sync,
    async catchUp(work, { remote = false } = {}) {
      await scanFolders(work);
      if (remote) await tryRemotes(work);
    },
    async withOwnReports(locations, produce) {
      // The reports that are about to be overwritten may not be in the history yet.
      await scanFolders(UNWATCHED);
      const release = await folders.claim(locations, receiver());
      try {
        return await produce();
      } finally {
        await release();
      }
    },
    async import(request, work) {
      const taken = new Map<string, Taken>();
      const files = await folders.import(request, receiver(taken), work);
      return { files, taken: [...taken.values()] };
    },
  };
}
