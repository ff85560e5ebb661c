import { setImmediate as nextTurn } from 'node:timers/promises';
import { messageOf, WhyredError } from '../../../domain/errors.js';
import { joinRun, withoutParts } from '../../../domain/intake/join-run.js';
import type { RunRecord, TestRun } from '../../../domain/run.js';
import type { Mask } from '../../../domain/secrets.js';
import type { HistoryStore } from '../../../ports/history-store.js';
import type { ReportReader } from '../../../ports/report-reader.js';
import type { FolderSource, ImportRequest, Receiver, ReportSource } from '../../../ports/report-source.js';
import { token } from '../../../ports/token.js';
import type { Work } from '../../../ports/work.js';
import { DEFAULT_WINDOW } from '../../arguments.js';
import { keyFor, precedentsOf } from './relatives.js';
import { sharedPass } from './shared-pass.js';

/** A run that a source delivered, and what that did to the history. */
export interface Taken {
  readonly run: TestRun;
  readonly change: 'added' | 'revised' | 'none';
}

export interface CatchUpOptions {
  readonly remote?: boolean;
  /** Sees each run that is saved while the folders are read. */
  readonly foresee?: (record: RunRecord) => void;
}

/** Brings the store up to date with the report sources. */
export interface Intake {
  /**
   * Imports what is new in the report folders and, when asked, in CI. It is quick when nothing is new, and parallel
   * calls share one pass. What it assumed or could not fetch becomes a note.
   */
  catchUp(work: Work, options?: CatchUpOptions): Promise<void>;
  /** Runs `produce`, whose caller stores the run itself, and keeps the reports that it leaves from being imported. */
  withOwnReports<T>(locations: readonly string[], produce: () => Promise<T>): Promise<T>;
  import(request: ImportRequest, work: Work): Promise<{ readonly files: number; readonly taken: readonly Taken[] }>;
  /** Fetches what is new in CI. Unlike `catchUp`, it fails when it cannot. */
  sync(work: Work, builds?: number): Promise<{ readonly source: string; readonly taken: readonly Taken[] }>;
}

export const INTAKE = token<Intake>('Intake');

export interface IntakeDeps {
  readonly store: HistoryStore;
  readonly reader: ReportReader;
  readonly mask: Mask;
  readonly folders: FolderSource;
  readonly remote?: {
    /** Called on use, so that a local question loads no HTTP client. It fails when the project cannot be told. */
    open(): Promise<ReportSource>;
    /** False when only a token, perhaps meant for something else, suggests a source. */
    readonly configured: boolean;
  };
}

const UNWATCHED: Work = { signal: new AbortController().signal, progress() {}, note() {} };

export function createIntake({ store, reader, mask, folders, remote }: IntakeDeps): Intake {
  const joining = { mask, combine: reader.combine };

  const waiting = new Set<CatchUpOptions>();

  function receiver(taken = new Map<string, Taken>()): Receiver {
    return {
      marks: (prefix) => store.marks(prefix),
      revision: () => store.revision(),
      saveMarks: (marks) => store.saveMarks(marks),
      async deliver(delivery) {
        const key = await keyFor(delivery, store);
        const knowing = { ...joining, precedents: await precedentsOf(delivery, key, store) };
        let record: RunRecord | undefined;
        const { run, change } = await store.saveRun(
          key,
          (stored) => (record = joinRun(stored, delivery, knowing)),
          delivery.marks,
        );
        if (record) for (const { foresee } of waiting) foresee?.(record);
        if (run && change !== 'removed') {
          const before = taken.get(key)?.change;
          taken.set(key, { run, change: before === undefined || before === 'none' ? change : before });
        }
        // The embedded store never waits, so without this a long import would keep the server from answering.
        await nextTurn();
      },
      async withdraw(key, parts) {
        await store.saveRun(key, (stored) => stored && withoutParts(stored, parts, joining));
      },
    };
  }

  const scanFolders = sharedPass((work) => folders.collect(receiver(), work));
  const tryRemote = sharedPass(async (work) => {
    let source: ReportSource | undefined;
    try {
      source = await remote?.open();
      await source?.collect(receiver(), work, DEFAULT_WINDOW);
    } catch (error) {
      work.signal.throwIfAborted();
      if (!(error instanceof WhyredError) || error.kind === 'store') throw error;
      if (!source && !remote?.configured) return;
      work.note(
        `Could not fetch new runs from CI, so this may be out of date: ${messageOf(error)} ${error.remedy ?? ''}`.trim(),
      );
    }
  });

  return {
    async sync(work, builds) {
      if (!remote) throw new WhyredError('config', 'No CI source is set up.', 'Set GITLAB_TOKEN or GITHUB_TOKEN.');
      const taken = new Map<string, Taken>();
      const source = await remote.open();
      await source.collect(receiver(taken), work, builds);
      return { source: source.name, taken: [...taken.values()] };
    },
    async catchUp(work, options = {}) {
      waiting.add(options);
      await scanFolders(work).finally(() => waiting.delete(options));
      if (options.remote) await tryRemote(work);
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
