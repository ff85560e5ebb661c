import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, globSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
rmSync('dist', { recursive: true, force: true });

const minify = !process.env.WHYRED_DEBUG_BUILD;

/** Large packages that most commands never load get files of their own. */
const KEPT_APART = ['execa', 'js-yaml', 'marked', 'pg', 'tar-stream', 'undici', 'yauzl'];

const forNode = {
  bundle: true,
  minify,
  format: 'cjs',
  platform: 'node',
  target: 'node26',
  external: ['pg-native'],
  metafile: true,
  logLevel: 'warning',
};

const lightStart = {
  name: 'light-start',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: new RegExp(`^(${KEPT_APART.join('|')})$`) }, ({ path }) => ({
      path: `./vendor/${path}.js`,
      external: true,
    }));
    // The SDK loads Ajv at every start, to check the answers to elicitation requests. whyred makes none.
    onLoad({ filter: /server.dist.shimsNode\.mjs$/ }, () => ({
      contents: `export { default as process } from 'node:process'; export class DefaultJsonSchemaValidator {}`,
    }));
  },
};

/**
 * sax caches attribute names by a hash under which `name` and `value` evict each other at every JUnit property.
 * Another shift parts them and changes no result. Should a new sax differ here, it is bundled as it is.
 */
const saxNameCache = {
  name: 'sax-name-cache',
  setup({ onLoad }) {
    onLoad({ filter: /sax.dist.esm.index\.min\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace('(e^e>>>10)&1023', '(e^e>>>9)&1023'),
    }));
  },
};

/** Runs the file that derives the tools' JSON Schemas, and bundles what it exports in its place. */
const derivedSchemas = {
  name: 'derived-schemas',
  setup({ onLoad }) {
    onLoad({ filter: /mcp.input-schemas\.ts$/ }, async ({ path }) => {
      const { outputFiles } = await build({ ...forNode, format: 'esm', entryPoints: [path], write: false });
      const exported = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
      return { contents: JSON.stringify({ ...exported }), loader: 'json' };
    });
  },
};

/** One function expression, which `loadBundle` compiles and calls. Such a script has no import() or import.meta. */
const asFunction = {
  ...forNode,
  format: 'iife',
  globalName: 'program',
  banner: {
    js: '(function(require,__filename){"use strict";const __url=require("node:url").pathToFileURL(__filename).href;',
  },
  footer: { js: 'return program})' },
  define: { 'import.meta.url': '__url' },
  supported: { 'dynamic-import': false },
  // Its main entry is a UMD file, whose requires a bundler cannot follow.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  plugins: [lightStart, saxNameCache, derivedSchemas],
};

const bundles = await Promise.all([
  build({ ...forNode, entryPoints: { index: 'src/index.ts', thread: 'src/composition/thread.ts' }, outdir: 'dist' }),
  build({
    ...forNode,
    entryPoints: KEPT_APART.map((name) => ({ in: name, out: name })),
    outdir: 'dist/vendor',
  }),
  build({ ...asFunction, entryPoints: ['src/composition/main.ts'], outfile: 'dist/program.js' }),
  // The readers import one another statically: what esbuild wraps for lazy loading runs a twentieth slower.
  build({ ...asFunction, entryPoints: ['src/adapters/driven/formats/reading-thread.ts'], outfile: 'dist/reader.js' }),
  // The dashboard's script and styles, which are copied into each page that whyred writes.
  build({
    entryPoints: ['src/adapters/driven/dashboard/page/main.tsx'],
    outdir: 'dist/assets/dashboard',
    bundle: true,
    minify,
    target: ['chrome123', 'firefox120', 'safari17.5'],
    loader: { '.woff2': 'binary' },
    metafile: true,
    logLevel: 'warning',
  }),
]);

// Bundling copies other people's packages, whose licences must go with them.
const inputs = bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const packages = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
const licences = [...packages].sort().flatMap((folder) =>
  readdirSync(folder)
    .filter((name) => /^licen[cs]e/i.test(name))
    .map((name) => `# ${folder.split('node_modules/').pop()}\n\n${readFileSync(`${folder}/${name}`, 'utf8')}`),
);
writeFileSync('dist/LICENSES.txt', licences.join('\n\n'));
writeFileSync('dist/package.json', JSON.stringify({ type: 'commonjs' }));
chmodSync('dist/index.js', 0o755);
// Files that other programs load, such as runner plugins, ship as they are.
cpSync('src/assets', 'dist/assets', { recursive: true, filter: (path) => !path.endsWith('__pycache__') });

// ASCII is read three times as fast. esbuild leaves other characters only in patterns and comments.
const escape = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
for (const path of ['dist/program.js', 'dist/reader.js'])
  writeFileSync(path, readFileSync(path, 'utf8').replace(/[\u0080-\uffff]/g, escape));

const TMPDIR = mkdtempSync(join(tmpdir(), 'whyred-build-'));

/**
 * V8 compiles a function at its first call, so the bytecode is saved after `entry` has done such work once. `around`
 * makes a program of the script that loads it.
 */
function saveBytecode(name, entry, { args = [], input, around = (script) => script }) {
  const script = `const { script } = require('./${entry}').bundle;
    process.on('exit', () => require('node:fs').writeFileSync('${name}', script.createCachedData()));`;
  writeFileSync(`dist/${name}`, '');
  // Bytecode only saves time, so the build does not depend on how the work ends.
  const options = { cwd: 'dist', env: { TMPDIR, TEMP: TMPDIR }, input };
  spawnSync(process.execPath, ['--eval', around(script), 'whyred', ...args], options);
}

saveBytecode('commands.bytecode', 'index.js', { args: ['demo'] });

// The others work on the reports that the demo has left.
const [report = ''] = globSync('*/nightly-reports/*', { cwd: TMPDIR });
const path = join(TMPDIR, report);

const client = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'build', version: '1' } };
const requests = [
  { method: 'initialize', params: client },
  { method: 'tools/list' },
  { method: 'tools/call', params: { name: 'triage' } },
];
saveBytecode('server.bytecode', 'index.js', {
  args: ['serve', '--workspace', TMPDIR, '--reports', dirname(path)],
  input: requests.map((request, id) => `${JSON.stringify({ jsonrpc: '2.0', id, ...request })}\n`).join(''),
});

const forOneQuestion = `const port = require('node:worker_threads').parentPort; port.once('message', () => port.unref());`;
saveBytecode('reader.bytecode', 'thread.js', {
  around: (
    script,
  ) => `new (require('node:worker_threads').Worker)(${JSON.stringify(script + forOneQuestion)}, { eval: true })
    .postMessage(${JSON.stringify({ file: { path } })})`,
});

rmSync(TMPDIR, { recursive: true, force: true });
