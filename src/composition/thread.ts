import { parentPort } from 'node:worker_threads';
import type * as Reader from '../adapters/driven/formats/reading-thread.js';
import { loadBundle } from './load-bundle.js';

// The entry of a worker thread that parses reports.
export const bundle = loadBundle<typeof Reader>('reader.js', 'reader.bytecode');

bundle.exports.answerOn(parentPort!);
