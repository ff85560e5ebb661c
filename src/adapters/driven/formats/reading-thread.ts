import { parentPort } from 'node:worker_threads';
import type { ReportFile } from '../../../ports/report-reader.js';
import { rehearse } from './rehearsal.js';
import { createPacker, type Parcel } from './report-parcel.js';
import { reportReader } from './report-reader.js';

export interface Answer {
  readonly digest: string;
  readonly parcels: readonly Parcel[];
}

// The entry of a worker thread. It answers each file in the order of asking.
const pack = createPacker();
let turn: Promise<void> | undefined;
parentPort!.on('message', (file: ReportFile) => {
  turn = (turn ?? rehearse(file.path).catch(() => {})).then(async () => {
    const { digest, reports } = await reportReader.read(file);
    parentPort!.postMessage({ digest, parcels: reports.map(pack) } satisfies Answer);
  });
});
