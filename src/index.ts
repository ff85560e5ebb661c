#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
import type * as Program from './composition/main.js';

type Load = (require: NodeJS.Require, filename: string) => typeof Program;

const filename = join(__dirname, 'program.js');

/** The build saves this script's bytecode, which takes a third off the start. Another version of Node ignores it. */
export const script = new Script(readFileSync(filename, 'utf8'), {
  filename,
  cachedData: readFileSync(join(__dirname, 'program.bytecode')),
});

void (script.runInThisContext() as Load)(require, filename).main(join(__dirname, 'assets'));
