const escape = (text) => String(text).replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

/** A JUnit report of class `shop`. A test's value is true for a pass, null for a skip, or its failure's message. */
export function junitXml(tests: Record<string, true | null | string>, properties = {}) {
  const cases = Object.entries(tests).map(([name, result]) => {
    const body =
      result === true
        ? ''
        : result === null
          ? '<skipped message="not yet"/>'
          : `<failure message="${escape(result)}"/>`;
    return `<testcase classname="shop" name="${escape(name)}" time="0.5">${body}</testcase>`;
  });
  const listed = Object.entries(properties).map(
    ([name, value]) => `<property name="${name}" value="${escape(value)}"/>`,
  );
  return `<testsuite name="shop"><properties>${listed.join('')}</properties>${cases.join('\n')}</testsuite>`;
}

/** Files `reports/build-N.xml`, one for each set of results, each on its own commit of main. */
export function builds(results: Record<string, true | null | string>[]) {
  return Object.fromEntries(
    results.map((tests, i) => [
      `reports/build-${i + 1}.xml`,
      junitXml(tests, { build: i + 1, branch: 'main', commit: (0xa000 + i).toString(16).repeat(10) }),
    ]),
  );
}
