import { pytestExplanation } from '../../../domain/console/pytest.js';
import type { TestError } from '../../../domain/test-case.js';
import { beforeFrames, dedented } from '../../../domain/console/console-runner.js';
import { errorOf } from './cases.js';
import { child, type XmlElement } from './format.js';
import { GO_FRAMING } from './go-test.js';

const SAYS_NOTHING = /^(?:failed|failure|error|test failure|collection failure|test setup failure)$/i;
const PLAYWRIGHT_HEADING = /^\s*(?:\d+\) )?(?:\[[^\]\n]*\] › )?[^\n›]{1,300}:\d+:\d+ › .*\n/;
/** PHPUnit's "CartTest::testAdds" and Jest's "● Test suite failed to run". */
const OWN_TITLE = /^\s*(?:[\w\\]{1,300}::\w+(?: with data set .*)?|● .*)\r?\n/;
/** pytest spells out the escape character, which XML forbids. */
const SPELLED_COLOUR = /#x1B\[[\d;]{0,20}m/g;
const JSON_STACK = /^\{"message":"","stack":"(.*)"\}$/;

/**
 * Several producers put the test's own title, or a fixed word, where the message belongs. Failures are grouped by their
 * messages, so the real one is taken from the body.
 */
export function failureOf(element: XmlElement): TestError | undefined {
  const { type } = element.attributes;
  const message = (element.attributes.message ?? '').replace(SPELLED_COLOUR, '');
  const body = (child(element, 'stackTrace')?.text ?? element.text).replace(SPELLED_COLOUR, '');
  const heading = PLAYWRIGHT_HEADING.exec(body);
  if (heading) {
    const firstAttempt = dedented(
      body
        .slice(heading[0].length)
        .split(/\n *Retry #\d/, 1)[0]!
        .split('\n', 400),
    );
    return errorOf(beforeFrames(firstAttempt) || message, firstAttempt, type === 'FAILURE' ? '' : type);
  }
  if (message && !SAYS_NOTHING.test(message)) return errorOf(message, body, type);
  // jest-junit writes the error of a failed `afterAll` as JSON.
  const stack = JSON_STACK.exec(body)?.[1];
  if (stack)
    return errorOf(
      '',
      stack.replace(/\\(.)/g, (_, escaped: string) => (escaped === 'n' ? '\n' : escaped)),
    );
  const told = body.replace(OWN_TITLE, '').replace(GO_FRAMING, '');
  return errorOf(pytestExplanation(told.split('\n', 400)), told, type) ?? errorOf(message, '', type);
}
