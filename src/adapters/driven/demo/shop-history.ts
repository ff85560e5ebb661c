import { createHash } from 'node:crypto';

const BUILDS = 40;
const FIRST_BUILD = 201;
const DAY_MS = 86_400_000;

const AREAS: Readonly<Record<string, string>> = {
  cart: 'adds an item;removes an item;merges a guest cart;keeps items after sign-in;updates the badge;limits the quantity;empties after an order;shows the subtotal',
  checkout:
    'applies a coupon;stacks two coupons;shows the discount on the receipt;validates the address;offers express delivery;adds sales tax;saves a gift note;confirms by email',
  payments:
    'pays by card;pays by wallet;refunds an order;refunds one item;declines an expired card;asks for 3-D Secure;stores a card;splits a payment',
  search:
    'finds by name;suggests as you type;filters by price;sorts by rating;corrects a typo;pages through results;rebuilds the index;finds by barcode',
  account:
    'signs in;signs out;resets a password;uploads an avatar;changes the email;lists past orders;exports personal data;closes the account',
  catalog:
    'lists a category;zooms a photo;shows stock;shows related items;switches currency;shows reviews;compares two items;marks sale prices',
};

interface Fault {
  readonly tests: RegExp;
  /** `luck` is uniform in [0, 1), and fixed for each test and build. */
  strikes(build: number, luck: number): boolean;
  readonly type: string;
  readonly message: string;
  readonly frame?: string;
  readonly seconds?: number;
}

/** Builds count from 0. The first fault that strikes a test decides its error. */
const FAULTS: readonly Fault[] = [
  {
    tests: /^payments|past orders|confirms by email/,
    strikes: (build) => build === 12 || build === 27 || build === BUILDS - 1,
    type: 'Error',
    message: 'connect ECONNREFUSED payments.staging.example:443',
    frame: 'request (node_modules/undici/lib/client.js:212:15)',
  },
  {
    tests: /coupon|discount/,
    strikes: (build) => build >= 35,
    type: 'TypeError',
    message: "Cannot read properties of undefined (reading 'percentOff')",
    frame: 'applyDiscount (src/pricing/discount.ts:42:27)',
  },
  {
    tests: /switches currency|sale prices/,
    strikes: (build) => build >= 17 && build < 22,
    type: 'RangeError',
    message: 'Invalid currency code: undefined',
    frame: 'formatPrice (src/pricing/format.ts:18:10)',
  },
  {
    tests: /suggests as you type/,
    strikes: (build, luck) => luck < 0.22 || build === BUILDS - 1,
    type: 'TimeoutError',
    message: "Timeout 15000ms exceeded waiting for locator('.suggestions')",
    seconds: 15,
  },
  {
    tests: /updates the badge/,
    strikes: (_, luck) => luck < 0.15,
    type: 'Error',
    message: 'Element is not attached to the DOM',
  },
  {
    tests: /uploads an avatar/,
    strikes: (_, luck) => luck < 0.12,
    type: 'HttpError',
    message: 'PUT /avatars answered 504 Gateway Timeout',
  },
];

const SLOW_DOWN = { tests: /rebuilds the index/, from: 26, factor: 3 };

const hashOf = (text: string): string => createHash('sha1').update(text).digest('hex');
const luckOf = (text: string): number => parseInt(hashOf(text).slice(0, 8), 16) / 2 ** 32;

function testCase(area: string, name: string, line: number, build: number): string {
  const key = `${area} ${name}`;
  const fault = FAULTS.find(({ tests, strikes }) => tests.test(key) && strikes(build, luckOf(`${key} fails ${build}`)));
  const slowDown = SLOW_DOWN.tests.test(key) && build >= SLOW_DOWN.from ? SLOW_DOWN.factor : 1;
  const usual =
    (0.6 + 5 * luckOf(key) ** 2) * (0.95 + 0.1 * luckOf(`${key} ${build}`)) * (0.94 + 0.12 * luckOf(`pace ${build}`));
  const open = `<testcase classname="${area}" name="${name}" file="e2e/${area}.spec.ts" time="${(fault?.seconds ?? usual * slowDown).toFixed(3)}"`;
  if (!fault) return `${open}/>`;
  const stack = [
    `${fault.type}: ${fault.message}`,
    ...[fault.frame, `e2e/${area}.spec.ts:${line}:5`].flatMap((frame) => (frame ? `    at ${frame}` : [])),
  ];
  return `${open}><failure type="${fault.type}" message="${fault.message}">${stack.join('\n')}</failure></testcase>`;
}

/** A web shop's nightly JUnit reports up to `now`, by file name: a regression, a fixed one, flakes, outages and a slow-down. */
export function shopHistory(now: number): Map<string, string> {
  const reports = new Map<string, string>();
  for (let build = 0; build < BUILDS; build++) {
    const timestamp = new Date(now - (BUILDS - 1 - build) * DAY_MS).toISOString();
    const properties = Object.entries({
      suite: 'nightly',
      build: FIRST_BUILD + build,
      commit: hashOf(`commit ${build}`),
      branch: 'main',
    })
      .map(([name, value]) => `<property name="${name}" value="${value}"/>`)
      .join('');
    const suites = Object.entries(AREAS).map(([area, names]) => {
      const cases = names.split(';').map((name, i) => testCase(area, name, 12 + 14 * i, build));
      return `<testsuite name="${area}" timestamp="${timestamp}"><properties>${properties}</properties>\n${cases.join('\n')}\n</testsuite>`;
    });
    reports.set(`build-${FIRST_BUILD + build}.xml`, `<testsuites>\n${suites.join('\n')}\n</testsuites>\n`);
  }
  return reports;
}
