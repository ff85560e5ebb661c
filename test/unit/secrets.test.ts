import { createMask } from '../../src/domain/secrets.js';

const mask = createMask(['hunter2-known', 'a b/c+d']);

it.each([
  ['login with hunter2-known failed', 'login with [masked] failed'],
  ['GET /?k=a%20b%2Fc%2Bd', 'GET /?k=[masked]'],
  ['Authorization: Bearer abc.def.123456', 'Authorization: Bearer [masked]'],
  ['{"authorization":"Basic dXNlcjpwYXNz","x":1}', '{"authorization":"Basic [masked]","x":1}'],
  ['Cookie: sid=1234; theme=dark', 'Cookie: [masked]'],
  ['postgres://app:s3cr@t@db:5432/x', 'postgres://app:[masked]@db:5432/x'],
  [`pushed with ghp_${'a1'.repeat(18)}`, 'pushed with [masked]'],
  ['{"password": "two words"}', '{"password": "[masked]"}'],
  ['DB_PASSWORD=letmein ./run', 'DB_PASSWORD=[masked] ./run'],
  ['/cb?access_token=abcdef&state=1', '/cb?access_token=[masked]&state=1'],
  ['x\n-----BEGIN RSA PRIVATE KEY-----\nMIIE\n-----END RSA PRIVATE KEY-----\ny', 'x\n[masked]\ny'],
])('masks %j, once', (text, masked) => {
  expect(mask(text)).toBe(masked);
  expect(mask(masked)).toBe(masked);
});

it.each([
  'SyntaxError: Unexpected token: identifier',
  'at TokenService.refresh (src/token.ts:10:3)',
  'assert token == expected',
  'connect ECONNREFUSED http://localhost:8080/health',
  'the bearer authentication scheme is missing',
])('leaves %j alone', (text) => {
  expect(mask(text)).toBe(text);
});
