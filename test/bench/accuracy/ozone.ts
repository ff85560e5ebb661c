import { harmonicMean, mean, records, share, type Figure } from './data.js';
import { withProduct, writeReport } from './product.js';

const LABEL_OF = { regression: 'regression', outage: 'environment', flaky: 'transient' };
const LEAST_IN_BIN = 30;

const caseOf = ({ job, suite, test, kind }) =>
  kind === 'job' ? { classname: job, name: 'job' } : { classname: `${job}.${suite}`, name: test || 'class' };
const idOf = ({ classname, name }) => `${classname}::${name}`;

/** One report for each build. Each job is a test too, and passes are inferred as the data set's README says. */
function writeHistory(workspace: string, runs) {
  const known = new Map();
  for (const failure of runs.flatMap((run) => run.failures))
    known.set(idOf(caseOf(failure)), { job: failure.job, ...caseOf(failure) });
  for (const { run, commit, time, jobs, failures } of runs) {
    const failed = new Map(
      failures.map((failure) => [idOf(caseOf(failure)), { ...caseOf(failure), text: failure.text }]),
    );
    const reported = new Set(failures.filter(({ kind }) => kind !== 'job').map(({ job }) => job));
    const passed = [...known].filter(
      ([id, { job }]) => !failed.has(id) && (jobs[job]?.result === 'success' || reported.has(job)),
    );
    writeReport(workspace, { build: run, commit, time }, [...failed.values(), ...passed.map(([, test]) => test)]);
  }
}

export async function ozone(): Promise<Figure[]> {
  const runs = records('ozone-ci-history/runs.jsonl.gz');
  const labels = new Map(records('ozone-ci-history/labels.jsonl.gz').map((label) => [label.id, label]));
  const judged = [];
  await withProduct(
    (workspace) => writeHistory(workspace, runs),
    async (ask) => {
      for (const [place, { run, failures }] of runs.entries()) {
        const labelled = failures.filter(({ id }) => labels.get(id).label !== 'unknown');
        if (labelled.length === 0) continue;
        const answer = await ask('triage', { run: String(run) });
        for (const failure of labelled) {
          const said = answer.failures.find(({ id }) => id === idOf(caseOf(failure)));
          judged.push({ ...labels.get(failure.id), ...said, run, isLate: place >= runs.length / 2 });
        }
      }
    },
  );
  return [
    ...figuresOf(judged),
    { name: 'regression F1 without the easy cases', value: regressionF1(judged.filter((one) => !one.passed_earlier)) },
    { name: 'regression F1, first half', value: regressionF1(judged.filter((one) => !one.isLate)) },
    { name: 'regression F1, second half', value: regressionF1(judged.filter((one) => one.isLate)) },
    { name: 'undecided', value: share(judged, ({ verdict }) => verdict === 'undecided') },
  ];
}

function regressionF1(judged) {
  const precision = share(
    judged.filter(({ verdict }) => verdict === 'regression'),
    ({ label }) => label === 'regression',
  );
  const recall = share(
    judged.filter(({ label }) => label === 'regression'),
    ({ verdict }) => verdict === 'regression',
  );
  return harmonicMean(precision, recall);
}

function figuresOf(judged): Figure[] {
  const others = judged.filter(({ label }) => label !== 'regression');
  const runsOf = (failures) => new Set(failures.map(({ run }) => run)).size;
  const calledOutage = (wanted) =>
    share(
      judged.filter(({ label }) => label === wanted),
      ({ verdict }) => verdict === 'outage',
    );
  return [
    { name: 'regression F1', value: regressionF1(judged), least: 0.75 },
    {
      name: `runs with a false alarm, of ${runsOf(others)}`,
      value: runsOf(others.filter(({ verdict }) => verdict === 'regression')) / runsOf(others),
      most: 0.01,
    },
    { name: 'environment recall', value: calledOutage('environment'), least: 0.7 },
    { name: 'transient failures called an outage', value: calledOutage('transient'), most: 0.1 },
    ...calibrationOf(judged),
  ];
}

/** Confidence against the share that was right, in bins of 0.1. An undecided failure is scored on its leaning. */
function calibrationOf(judged): Figure[] {
  const bins = Array.from({ length: 10 }, (_, bin) =>
    judged.filter(({ confidence }) => Math.floor(confidence * 10) === bin),
  )
    .filter((bin) => bin.length > 0)
    .map((bin) => {
      const right = share(bin, ({ verdict, leaning, label }) => LABEL_OF[leaning ?? verdict] === label);
      return { size: bin.length, gap: Math.abs(mean(bin.map(({ confidence }) => confidence)) - right) };
    });
  return [
    {
      name: 'expected calibration error',
      value: bins.reduce((sum, { size, gap }) => sum + size * gap, 0) / judged.length,
      most: 0.1,
    },
    {
      name: `widest gap in a bin of ${LEAST_IN_BIN} or more`,
      value: Math.max(...bins.filter(({ size }) => size >= LEAST_IN_BIN).map(({ gap }) => gap)),
    },
  ];
}
