import { METRICS, type Metric } from '../../../../domain/coverage.js';
import {
  ancestor,
  listOf,
  type Formats,
  type Json,
  type JsonFormat,
  type LineFormat,
  type XmlFormat,
} from '../format.js';
import { LIMITS } from '../limits.js';
import type { FileTally, Tally } from './tally.js';

const NOTHING = new Set<string>();

const lcov: LineFormat<Tally> = {
  name: 'lcov',
  recognises: (head) => /^(?:TN:.*\s+|#.*\s+){0,20}[SK]F:/.test(head),
  start(out) {
    let file: FileTally | undefined;
    return {
      line(text) {
        const colon = text.indexOf(':');
        const [kind, value] = colon < 0 ? [text.trim(), ''] : [text.slice(0, colon).trim(), text.slice(colon + 1)];
        const [first = '', second = '', ...rest] = value.split(',');
        if (kind === 'SF' || kind === 'KF') file = out.file(value);
        else if (kind === 'end_of_record') file = undefined;
        else if (kind === 'DA') file?.mark('lines', Number(first), Number(second) > 0);
        else if (kind === 'BRDA')
          file?.mark('branches', value.slice(0, value.lastIndexOf(',')), Number(rest.at(-1)) > 0);
        // FN may carry an end line before the name, and a C++ name may hold commas.
        else if (kind === 'FN') file?.mark('functions', value.replace(/^\d+,(\d+,)?/, ''), false);
        else if (kind === 'FNDA') file?.mark('functions', value.slice(first.length + 1), Number(first) > 0);
        // lcov 2.2 numbers each function, and lists its aliases under that number.
        else if (kind === 'FNA') file?.mark('functions', Number(first), Number(second) > 0);
      },
      end() {
        if (file) throw new Error('it is cut off inside a record');
      },
    };
  },
};

const cobertura: XmlFormat<Tally> = {
  name: 'cobertura',
  // Clover's root has the same name.
  recognises: ({ name, attributes }) => name === 'coverage' && !('generated' in attributes || 'clover' in attributes),
  start: (out) => ({
    keeps: NOTHING,
    close(element) {
      const owner = element.name === 'line' && ancestor(element, 'class')?.attributes;
      if (!owner) return;
      const { number, hits, 'condition-coverage': conditions = '' } = element.attributes;
      const file = out.file(owner.filename ?? owner.name ?? '');
      const method = ancestor(element, 'method')?.attributes;
      // A class lists its methods' lines again. Under a method, Istanbul lists only the declaration, which is no statement.
      if (method) return file.mark('functions', `${owner.name} ${method.name} ${method.signature}`, Number(hits) > 0);
      file.mark('lines', Number(number), Number(hits) > 0);
      const [, covered = 0, total = 0] = /\((\d+)\/(\d+)\)/.exec(conditions) ?? [];
      for (let i = 0; i < Math.min(+total, LIMITS.branchesInLine); i++)
        file.mark('branches', `${number}.${i}`, i < +covered);
    },
  }),
};

const COUNTERS = new Map<unknown, Metric>([
  ['LINE', 'lines'],
  ['INSTRUCTION', 'statements'],
  ['METHOD', 'functions'],
  ['BRANCH', 'branches'],
]);

/** Counters repeat at every level, so only those of source files are read. */
const jacoco: XmlFormat<Tally> = {
  name: 'jacoco',
  recognises: ({ name }) => name === 'report',
  start: (out) => ({
    keeps: NOTHING,
    close({ name, attributes, parent }) {
      if (parent?.name !== 'sourcefile') return;
      const path = [ancestor(parent, 'group'), parent.parent, parent].map((each) => each?.attributes.name);
      const file = out.file(path.filter(Boolean).join('/'));
      const [metric, covered] = [COUNTERS.get(attributes.type), Number(attributes.covered) || 0];
      if (name === 'line') file.mark('lines', Number(attributes.nr), Number(attributes.ci) > 0);
      else if (metric) file.stated[metric] = { covered, total: covered + (Number(attributes.missed) || 0) };
    },
  }),
};

const istanbulSummary: JsonFormat<Tally> = {
  name: 'istanbul-summary',
  recognises: (json) => typeof json.total?.lines?.total === 'number',
  read({ total, ...files }, out) {
    const entries = Object.entries<Json>(files);
    for (const [path, counts] of entries.length > 0 ? entries : [['all files', total]]) {
      for (const metric of METRICS.filter((each) => counts[each])) {
        out.file(path).stated[metric] = {
          covered: Number(counts[metric].covered) || 0,
          total: Number(counts[metric].total) || 0,
        };
      }
    }
  },
};

/** coverage-final.json, which Jest also puts in its JSON report. */
const istanbul: JsonFormat<Tally> = {
  name: 'istanbul',
  recognises: (json) =>
    Object.values<Json>(json.coverageMap ?? json).some((file) => (file?.data ?? file)?.statementMap),
  read(json, out) {
    for (const [path, entry] of Object.entries<Json>(json.coverageMap ?? json)) {
      const { statementMap, s = {}, f = {}, b = {} } = entry.data ?? entry;
      const file = out.file(path);
      for (const [id, hits] of Object.entries<number>(s)) {
        file.mark('statements', Number(id), hits > 0);
        // Istanbul's own rule: a line is covered when any statement that starts on it ran.
        if (statementMap[id]) file.mark('lines', Number(statementMap[id].start.line), hits > 0);
      }
      for (const [id, hits] of Object.entries<number>(f)) file.mark('functions', Number(id), hits > 0);
      for (const [id, arms] of Object.entries(b))
        listOf(arms).forEach((hits, i) => file.mark('branches', `${id}.${i}`, hits > 0));
    }
  },
};

export const COVERAGE_FORMATS: Formats<Tally> = {
  xml: [cobertura, jacoco],
  json: [istanbulSummary, istanbul],
  lines: [lcov],
};
