import { delimiter, join } from 'node:path';
import type { Driver } from '../driver.js';
import { collectEvents } from '../events.js';
import { functionName, pathArgument } from '../patterns.js';

export const pytest: Driver = {
  // The command may name folders of its own, which a path would only add to.
  selectByHand: (test) =>
    test.selector
      ? [...pathArgument(test.selector), '-k', functionName(test)]
      : ['-k', `${test.classname.split('.').at(-1)} and ${functionName(test)}`],

  async run({ suite, request, env, plugins, launch }) {
    const { cwd, filter, filesOf } = request;
    const tests = (request.tests ?? filesOf)?.map(({ classname, name }) => ({ classname, name }));
    // In another checkout, an editable install would still import the user's own copy, and bytecode goes stale
    // when two commits are checked out within one second.
    const elsewhere = cwd !== suite.cwd;
    const paths = [env.PYTHONPATH, ...(elsewhere ? [join(cwd, 'src'), cwd] : []), plugins];
    const launched = await launch({
      args: ['-p', 'whyred_pytest', '--maxfail=0', '--continue-on-collection-errors'],
      env: { PYTHONPATH: paths.filter(Boolean).join(delimiter), ...(elsewhere && { PYTHONDONTWRITEBYTECODE: '1' }) },
      selection: { filter, tests, wholeFiles: filesOf && true },
    });
    return collectEvents('pytest', cwd, launched);
  },
};
