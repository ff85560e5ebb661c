import type { MessagePort } from 'node:worker_threads';
import type { ReadReports, ReportFile } from '../../../ports/report-reader.js';
import { peek } from './content.js';
import { chunksOf } from './disk.js';
import type { Loaded } from './loading.js';
import { readPlain } from './read-plain.js';
import { rehearse } from './rehearsal.js';
import { createPacker, type Parcel } from './report-parcel.js';
import { reportReader } from './report-reader.js';

export interface Question {
  readonly file: ReportFile;
  readonly loaded?: Loaded;
}

export interface Answer {
  readonly digest: string;
  readonly parcels: readonly Parcel[];
}

async function read({ file, loaded }: Question): Promise<ReadReports> {
  if (!loaded) return reportReader.read(file);
  return { digest: loaded.digest, reports: [await readPlain(file.path, await peek(chunksOf(loaded.bytes)), () => {})] };
}

/** A worker thread's whole work. It answers each file in the order of asking. */
export function answerOn(port: MessagePort): void {
  const pack = createPacker();
  let turn: Promise<void> | undefined;
  port.on('message', (question: Question) => {
    turn = (turn ?? rehearse(question.file.path).catch(() => {})).then(async () => {
      const { digest, reports } = await read(question);
      port.postMessage({ digest, parcels: reports.map(pack) } satisfies Answer);
    });
  });
}
