import { chmodSync, cpSync, existsSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
rmSync('dist', { recursive: true, force: true });

const minify = !process.env.WHYRED_DEBUG_BUILD;

// The SDK loads Ajv at every start, to check the answers to elicitation requests. whyred makes none.
const withoutAjv = {
  name: 'without-ajv',
  setup: ({ onLoad }) =>
    onLoad({ filter: /sdk.*ajv-provider\.js$/ }, () => ({ contents: 'export class AjvJsonSchemaValidator {}' })),
};

const program = build({
  entryPoints: ['src/index.ts'],
  outdir: 'dist',
  bundle: true,
  splitting: true,
  minify,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  external: ['libsql', 'pg-native'],
  // Its main entry is a UMD file, whose requires a bundler cannot follow.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  // Bundled CommonJS packages still call require() for Node's own modules.
  banner: {
    js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
  },
  plugins: [withoutAjv],
  logLevel: 'warning',
});

// The dashboard's script and styles, which are copied into each page that whyred writes.
const page = build({
  entryPoints: ['src/adapters/driven/dashboard/page/main.tsx'],
  outdir: 'dist/assets/dashboard',
  bundle: true,
  minify,
  target: ['chrome123', 'firefox120', 'safari17.5'],
  loader: { '.woff2': 'binary' },
  logLevel: 'warning',
});

await Promise.all([program, page]);
chmodSync('dist/index.js', 0o755);

// Files that other programs load, such as runner plugins, ship as they are.
if (existsSync('src/assets')) cpSync('src/assets', 'dist/assets', { recursive: true });
