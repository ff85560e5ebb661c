import { token } from './token.js';
import type { Work } from './work.js';

/** Runs the task once no other call about that subject is at work in this workspace, in any process. */
export type Turns = <T>(subject: string, work: Work, task: () => Promise<T>) => Promise<T>;

export const TURNS = token<Turns>('Turns');
