#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
import type * as Program from './composition/main.js';

type Load = (require: NodeJS.Require, filename: string) => typeof Program;

// An editor may start whyred with another Node than the terminal's.
if (parseInt(process.versions.node) < 26) {
  process.stderr.write(`whyred needs Node 26 or later, but ${process.execPath} is ${process.version}.\n`);
  process.exit(2);
}

const filename = join(__dirname, 'program.js');
/** Only a guess, and either bytecode runs everything. The server's is smaller, so that it lists its tools sooner. */
const isCommand = /^(?!serve$)[a-z]+$/.test(process.argv[2] ?? '');

/** The build saves this script's bytecode, which takes a third off the start. Another version of Node ignores it. */
export const script = new Script(readFileSync(filename, 'latin1'), {
  filename,
  cachedData: readFileSync(join(__dirname, isCommand ? 'commands.bytecode' : 'server.bytecode')),
});

void (script.runInThisContext() as Load)(require, filename).main(join(__dirname, 'assets'));
