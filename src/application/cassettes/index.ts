import type { Operation } from '../operation.js';
import { getCassette } from './get-cassette.js';
import { listCassettes } from './list-cassettes.js';
import { recordCassette } from './record-cassette.js';

export const cassetteOperations: readonly Operation[] = [listCassettes, getCassette, recordCassette];
