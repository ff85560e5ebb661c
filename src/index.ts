#!/usr/bin/env node
import { join } from 'node:path';
import { loadBundle } from './composition/load-bundle.js';
import type * as Program from './composition/main.js';

// An editor may start whyred with another Node than the terminal's.
if (parseInt(process.versions.node) < 26) {
  process.stderr.write(`whyred needs Node 26 or later, but ${process.execPath} is ${process.version}.\n`);
  process.exit(2);
}

/** Only a guess, and either bytecode runs everything. Each holds what its own kind of use calls first. */
const isCommand = /^(?!serve$)[a-z]+$/.test(process.argv[2] ?? '');

export const bundle = loadBundle<typeof Program>('program.js', isCommand ? 'commands.bytecode' : 'server.bytecode');

void bundle.exports.main(join(__dirname, 'assets'));
