// How the plugins in this folder hear from whyred and answer it. The events are described in events.ts.
const { randomUUID } = require('node:crypto');
const { appendFileSync, readFileSync, writeFileSync } = require('node:fs');
const { join, relative, sep } = require('node:path');

const dir = process.env.WHYRED_RUN_DIR;

exports.emit = (event) => appendFileSync(join(dir, 'events.jsonl'), `${JSON.stringify(event)}\n`);

exports.selection = () => JSON.parse(readFileSync(join(dir, 'selection.json'), 'utf8'));

/** Saves an attachment that exists only in memory, and returns its path. */
exports.keep = (name, body) => {
  const path = join(dir, `${randomUUID().slice(0, 8)}-${name.replace(/[^\w.-]+/g, '-').slice(-80)}`);
  writeFileSync(path, body);
  return path;
};

exports.errorOf = (error) =>
  error
    ? {
        type: error.name && String(error.name),
        message: String(error.message ?? error),
        stack: String(error.stack ?? ''),
      }
    : undefined;

exports.inProject = (file, root = process.cwd()) => file && relative(root, file).replaceAll(sep, '/');
