import { parseAddress } from '../../src/adapters/driven/history/postgres.js';

it.each([
  ['postgres://qa:pw@db.example/whyred', 'verify-full'],
  ['postgres://qa:pw@localhost/whyred?host=db.example', 'verify-full'],
  ['postgresql://qa:pw@db.example/whyred?sslmode=disable', 'disable'],
  ['postgres://qa:pw@127.0.0.1/whyred', null],
  ['postgres://qa:p@w@[::1]:5433/whyred', null],
  ['postgres:///whyred?host=/run/postgresql', null],
])('reaches %s with sslmode %s', (address, mode) => {
  expect(parseAddress(address).searchParams.get('sslmode')).toBe(mode);
});

it.each(['postgres://qa:1/2@db/x', 'postgres://qa:1#2@db/x', 'postgres://qa:1?2@db/x', 'host=db password=pw'])(
  'refuses %s, whose password could end up in a message',
  (address) => expect(parseAddress(address)).toBeUndefined(),
);
