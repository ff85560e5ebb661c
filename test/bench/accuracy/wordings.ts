/** Other projects' words for the planted faults. Each entry turns a random source and a subject into [type, message]. */
export const OTHER_WORDINGS = {
  // Random names that no spelling gives away, generic assertions, and outages that read like anything else.
  'JVM wording': {
    frame: (suite, line) => `\tat ${suite}.Steps.perform(Steps.java:${line})`,
    libraryFrame: (n) => `\tat org.junit.runners.ParentRunner$${n}.run(ParentRunner.java:${300 + n})`,
    flaky: [
      (r, subject) => [
        'ConditionTimeoutException',
        `Condition ${subject} was not fulfilled within ${r.int(60)} seconds`,
      ],
      (r, subject) => [
        'IllegalStateException',
        `Session of user ${r.word()}${r.word()} was closed while reading ${subject}`,
      ],
      (r, subject) => ['SocketException', `Connection reset while calling ${subject}`],
      () => ['AssertionError', 'expected:<true> but was:<false>'],
    ],
    defect: [
      (r, subject) => ['NullPointerException', `Cannot invoke "${subject}.size()" because "this.items" is null`],
      (r, subject) => ['ComparisonFailure', `${subject} expected:<${r.int(500)}> but was:<${r.int(500)}>`],
      (r, subject) => ['PSQLException', `ERROR: column ${subject} does not exist, position ${r.int(200)}`],
      (r, subject) => ['ConditionTimeoutException', `Condition ${subject} was not fulfilled within 10 seconds`],
    ],
    outage: [
      (r, subject) => [
        'PoolException',
        `${subject} - no connection is available, request timed out after ${r.int(9000)}ms`,
      ],
      (r, subject) => ['IllegalStateException', `Tenant ${r.word()}${r.word()} has no quota left in region ${subject}`],
      (r, subject) => ['KafkaException', `Topic ${subject} not present in metadata`],
    ],
  },
  // No English but the exception names, and no line that the word lists know.
  'German wording': {
    frame: (suite, line) => `  File "tests/${suite.replaceAll('.', '/')}.py", line ${line}, in pruefe`,
    libraryFrame: (n) => `  File "/usr/lib/python3/dist-packages/pluggy/_callers.py", line ${n + 1}, in _multicall`,
    flaky: [
      (r, subject) => ['Fehler', `Zeitüberschreitung nach ${r.int(90)} s beim Warten auf ${subject}`],
      (r, subject) => ['Fehler', `Das Element ${subject} ist nicht mehr sichtbar (${r.pick(['oben', 'unten'])})`],
      (r, subject) => ['AssertionError', `Warteschlange ${subject} enthält noch ${r.int(9)} Einträge`],
    ],
    defect: [
      (r, subject) => ['KeyError', `'${subject}'`],
      (r, subject) => ['Fehler', `Summe für ${subject} ist ${r.int(90)},50 statt ${r.int(90)},00`],
      (r, subject) => ['Fehler', `Zeitüberschreitung nach 30 s beim Warten auf ${subject}`],
    ],
    outage: [
      (r, subject) => ['Fehler', `Verbindung zu ${subject}:5432 abgelehnt, Vorgang ${r.hex(10)}`],
      (r, subject) => ['Fehler', `Der Dienst ${subject} wird gerade gewartet`],
    ],
  },
};
