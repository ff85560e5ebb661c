import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import type { JSX } from 'preact';
import { renderToString } from 'preact-render-to-string';
import type { HealthReport } from '../../../domain/health/health-report.js';
import { headlineOf, outlookOf, reasonsOf } from '../../../domain/health/standing.js';
import { someOf } from '../../../domain/text.js';
import type { Dashboard } from '../../../ports/dashboard.js';
import { CELLS_ID, FINDINGS_ID, packDuration, packPayload, ROOT_ID } from './payload.js';

const POLICY = "connect-src 'none'; img-src data:; font-src 'none'; object-src 'none'; base-uri 'none'";
const FINDINGS_WITHOUT_SCRIPTS = 50;

async function packed(data: string | Uint8Array): Promise<string> {
  return (await promisify(gzip)(data, { level: 3 })).toString('base64');
}

/** CI servers often show HTML artifacts with scripts blocked. */
function WithoutScripts({ report: { suites } }: { report: HealthReport }): JSX.Element {
  const findings = suites.flatMap((suite) => suite.findings).slice(0, FINDINGS_WITHOUT_SCRIPTS);
  return (
    <main>
      <h1>{headlineOf(suites)}</h1>
      <p>
        {reasonsOf(suites)} {outlookOf(suites)}
      </p>
      <ul>
        {findings.map(({ verdict, title, tests }) => (
          <li>
            <b>{verdict}</b>: {title} ({someOf(tests, 3)})
          </li>
        ))}
      </ul>
      <p>The rest of this page needs scripts. Download the file and open it to see it all.</p>
    </main>
  );
}

export function createHtmlDashboard(assetsDir: string): Dashboard {
  const asset = (name: string): Promise<string> => readFile(join(assetsDir, 'dashboard', name), 'utf8');
  return {
    async render(report, grids) {
      const planes = grids.flatMap(({ marks, durations }) => [
        marks,
        new Uint8Array(durations.length).map((_, cell) => packDuration(durations[cell]!)),
      ]);
      const [script, style, findings, cells] = await Promise.all([
        asset('main.js'),
        asset('main.css'),
        packed(packPayload({ report, rows: grids.map(({ rows }) => rows) })),
        packed(Buffer.concat(planes)),
      ]);
      // Only whyred's own bundle goes in unescaped; esbuild has made it safe inside these elements.
      const page = (
        <html lang="en">
          <head>
            <meta charset="utf-8" />
            <meta name="viewport" content="width=device-width, initial-scale=1" />
            <meta http-equiv="Content-Security-Policy" content={POLICY} />
            <meta name="referrer" content="no-referrer" />
            <title>{`${headlineOf(report.suites)} · ${report.project} · whyred`}</title>
            <link rel="icon" href="data:," />
            <style dangerouslySetInnerHTML={{ __html: style }} />
          </head>
          <body>
            <noscript>
              <WithoutScripts report={report} />
            </noscript>
            <div id={ROOT_ID} />
            <script id={FINDINGS_ID} type="application/gzip">
              {findings}
            </script>
            <script id={CELLS_ID} type="application/gzip">
              {cells}
            </script>
            <script dangerouslySetInnerHTML={{ __html: script }} />
          </body>
        </html>
      );
      return `<!doctype html>${renderToString(page)}\n`;
    },
    async show(path) {
      const { default: open } = await import('open');
      await open(path);
    },
  };
}
