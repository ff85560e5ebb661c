import * as fc from 'fast-check';
import { projectFrames } from '../../src/domain/analysis/frames.js';
import { fingerprint, signatureOf } from '../../src/domain/analysis/signature.js';

const thrownIn = (root, line) => ({
  type: 'TypeError',
  message: "Cannot read properties of undefined (reading 'sku')",
  stack: `    at total (${root}/src/cart.ts:${line}:9)\n    at run (${root}/node_modules/runner/index.js:1:1)`,
});

// Filed bugs and quarantine files hold these, so a change here needs a migration.
it.each([
  ['081156e19cc50a2a', 'Cart::pays', thrownIn('/builds/shop', 12)],
  ['1473d044fd1554d6', 'Cart::pays', { type: 'AssertionError', message: 'expected true to be false' }],
  ['72ecaaeaf1c23ae7', 'Cart::pays', { message: 'connect ECONNREFUSED 10.0.0.7:5432' }],
  [
    '6fec88f480e36d3a',
    'shop.CartTest::pays',
    { type: 'org.junit.ComparisonFailure', message: 'coupon expected:<9> but was:<10>' },
  ],
])('keeps the fingerprint %s', (pinned, id, error) => {
  expect(fingerprint(id, error)).toBe(pinned);
});

it('gives one fingerprint on any machine, after any edit that moves the line', () => {
  const places = [thrownIn('/home/ann/my shop', 40), thrownIn('C:\\work\\shop', 7), thrownIn('file:///__w/shop', 1)];
  expect(new Set(places.map((error) => fingerprint('Cart::pays', error))).size).toBe(1);
});

it('masks numbers, ids, dates and folders', async () => {
  const message = fc
    .tuple(
      fc.nat(),
      fc.uuid(),
      fc.date({ min: new Date(0), max: new Date(4e12), noInvalidDate: true }),
      fc.stringMatching(/^[a-z]{1,8}$/),
    )
    .map(([n, id, date, user]) => `Order ${id} took ${n}ms at ${date.toUTCString()}, see /home/${user}/shop/order.log`);
  const prints = (await fc.sample(message, { seed: 1, numRuns: 200 })).map((message) =>
    fingerprint('Cart::pays', { message }),
  );
  expect(new Set(prints).size).toBe(1);
});

it('tells apart what differs in more than noise', () => {
  const prints = [
    ['Cart::pays', 'expected 404 to be 200'],
    ['Cart::pays', 'expected 503 to be 200'],
    ['Cart::pays', 'expected true to be false'],
    ['Cart::ships', 'expected true to be false'],
  ].map(([id, message]) => fingerprint(id, { message }));
  expect(new Set(prints).size).toBe(4);
});

it.each([
  ['infrastructure', 'java.net.UnknownHostException: repo.example'],
  ['network', 'requests.exceptions.ConnectionError: Connection refused'],
  ['build', "Cannot find module './cart'"],
  ['timeout', 'Test timeout of 30000ms exceeded.'],
  ['stale', 'StaleElementReferenceException: stale element reference'],
  ['assertion', 'Expected exception: java.net.ConnectException'],
  ['code', 'panic: runtime error: index out of range [3]'],
  ['blank', 'Process completed with exit code 1.'],
])('reads the kind %s in "%s"', (kind, message) => {
  expect(signatureOf({ message }).kind).toBe(kind);
});

it.each([
  ['shop/Cart.java', '\tat org.junit.Assert.fail(Assert.java:89)\n\tat shop.Cart.total(Cart.java:12)'],
  ['shop/cart.py', '  File "tests/test_cart.py", line 3, in test_pays\n  File "shop/cart.py", line 12, in total'],
  ['C:/shop/Cart.cs', '   at Shop.Cart.Total() in C:\\shop\\Cart.cs:line 12'],
  ['cart_test.go', '    cart_test.go:12: got 9, want 10'],
])('finds the frame that threw in %s', (file, stack) => {
  expect(projectFrames(stack)[0]).toMatchObject({ file, line: 12 });
});

it('takes any text', () =>
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), fc.string(), (message, stack) => {
      expect(fingerprint('a::b', { message, stack })).toMatch(/^[\da-f]{16}$/);
    }),
    { seed: 1 },
  ));
