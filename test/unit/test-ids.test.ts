import * as fc from 'fast-check';
import { baseId } from '../../src/domain/test-case.js';
import { idsOf } from '../../src/domain/test-ids.js';

const word = fc.constantFrom('a', 'b', 'a::b', 'a #2');
const run = fc.array(
  fc.record({ classname: word, name: word, project: word }, { requiredKeys: ['classname', 'name'] }),
);

it('numbers repeated names, around a name that looks numbered', () => {
  const tests = ['a', 'a #2', 'a', 'a'].map((name) => ({ classname: 'C', name }));
  expect(idsOf(tests)).toEqual(['C::a', 'C::a #2', 'C::a #3', 'C::a #4']);
});

it('gives distinct ids that do not depend on earlier runs', async () => {
  await fc.assert(
    fc.property(run, run, (tests, other) => {
      const ids = idsOf(tests);
      idsOf(other);
      expect(idsOf(tests)).toEqual(ids);
      expect(new Set(ids).size).toBe(tests.length);
      tests.forEach((test, i) => expect([ids[i], ids[i].replace(/ #\d+$/, '')]).toContain(baseId(test)));
    }),
    { seed: 1 },
  );
});
