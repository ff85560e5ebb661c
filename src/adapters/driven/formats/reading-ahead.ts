import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import type { ReadReports, ReportFile, ReportReader } from '../../../ports/report-reader.js';
import { createLoader, type Loader } from './loading.js';
import type { Answer, Question } from './reading-thread.js';
import { createUnpacker } from './report-parcel.js';

const MB = 2 ** 20;
/** Less is read before a thread has warmed up. */
const WORTH_THREADS = 12 * MB;
/** Bounds what is read and not yet asked for, beyond a file for each thread. */
const AHEAD = { bytes: 6 * MB, files: 200 };
const LARGEST_FILE = 16 * MB;
/** One thread stores about as fast as this many parse. */
const MOST_THREADS = 3;

/** Builds what a thread has read. */
type Unpack = () => ReadReports;

interface Thread {
  /** Undefined once the thread has failed, so that the file is read without it. */
  ask(file: ReportFile): Promise<Unpack | undefined>;
  stop(): void;
}

function startThread(script: string, loader?: Loader): Thread {
  const waiting: ((unpack?: Unpack) => void)[] = [];
  const unpacker = createUnpacker();
  let ended = false;
  const worker = new Worker(script, { execArgv: [] })
    .on('message', ({ digest, parcels }: Answer) => {
      const reports = parcels.map(unpacker);
      waiting.shift()!(() => ({ digest, reports: reports.map((build) => build()) }));
    })
    .on('error', () => {})
    .on('exit', () => {
      ended = true;
      for (const resolve of waiting.splice(0)) resolve();
    });
  return {
    async ask(file) {
      if (ended) return undefined;
      const loaded = loader?.load(file);
      worker.postMessage({ file, loaded } satisfies Question);
      const unpack = await new Promise<Unpack | undefined>((resolve) => waiting.push(resolve));
      if (loaded) loader!.release(loaded);
      return unpack;
    },
    stop: () => void worker.terminate(),
  };
}

/** The reader, with worker threads that parse the coming files while the main thread stores the last. */
export function withThreads(reader: ReportReader, script: string, cores = availableParallelism()): ReportReader {
  return {
    ...reader,
    readAhead(coming, use) {
      const files = coming.filter(({ size }) => size <= LARGEST_FILE);
      if (cores < 2 || files.reduce((sum, { size }) => sum + size, 0) < WORTH_THREADS) return use(reader.read);
      // A lone thread sets the pace, so the main thread loads and hashes its files for it.
      const loader = cores === 2 ? createLoader(2 * LARGEST_FILE) : undefined;
      const threads = Array.from({ length: Math.min(cores - 1, MOST_THREADS) }, () => startThread(script, loader));
      const places = new Map(files.map((file, place) => [file, place]));
      const answers = new Map<number, Promise<Unpack | undefined>>();
      let [first, next, bytes] = [0, 0, 0];

      /** Takes the file's answer, forgets those that were passed over, and asks for more. */
      function take(place: number): Promise<Unpack | undefined> | undefined {
        if (place < first) return undefined;
        for (; first < place; first++) if (answers.delete(first)) bytes -= files[first]!.size;
        for (next = Math.max(next, first); next < files.length; next++) {
          if (next > first + threads.length && (bytes >= AHEAD.bytes || next - first >= AHEAD.files)) break;
          bytes += files[next]!.size;
          answers.set(next, threads[next % threads.length]!.ask(files[next]!));
        }
        const answer = answers.get(first);
        answers.delete(first);
        bytes -= files[first++]!.size;
        return answer;
      }

      return use(async (file, signal) => {
        const unpack = await take(places.get(file) ?? -1);
        signal?.throwIfAborted();
        return unpack ? unpack() : reader.read(file, signal);
      }).finally(() => threads.forEach(({ stop }) => stop()));
    },
  };
}
