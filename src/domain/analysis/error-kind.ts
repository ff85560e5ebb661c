/**
 * What an error's text suggests. `build`: the code does not compile, load or lint. `infrastructure`: the machine, the
 * browser or a download let the test down. `network`: a service did not answer. `code`: a programming error was thrown.
 * `blank`: the report says only that it failed.
 */
export type ErrorKind =
  'build' | 'infrastructure' | 'network' | 'stale' | 'race' | 'timeout' | 'code' | 'assertion' | 'other' | 'blank';

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'i');

/** The first match wins. These are the words of runtimes and tools; history decides where a project has its own. */
const KINDS: readonly (readonly [ErrorKind, RegExp])[] = [
  // A test that wanted an error names one that did not happen.
  [
    'assertion',
    /\bexpected (?:an? )?(?:[\w.]*exception|error)\b|(?<!not )\bto (?:throw|be thrown|raise)|did not (?:raise|throw)/i,
  ],
  [
    'infrastructure',
    anyOf(
      /\bENOTFOUND|EAI_AGAIN|getaddrinfo|UnknownHost|NAME_NOT_RESOLVED|name resolution|no such host|not resolve host/,
      /\bE(?:HOST|NET)UNREACH|no route to host|network is unreachable|INTERNET_DISCONNECTED|name or service not known/,
      /\bENOSPC|no space left|not enough space on the disk|disk quota|too many open files|cannot allocate memory|OOMKilled/,
      /(?:could not|failed to|unable to) (?:resolve (?:all )?(?:dependenc|artifact|files)|transfer (?:artifact|metadata)|pull (?:\w+ )?image)/,
      /certificate (?:has expired|verify failed)|CERT_HAS_EXPIRED|docker daemon|docker environment/,
      /session ?not ?created|(?:not|unable to|failed to) (?:start|create) (?:a )?(?:new|remote) (?:remote )?session/,
      /failed to launch (?:the )?(?:browser|chrom|firefox)|browserType\.launch|adb: .*(?:offline|not found)|no devices\/emulators/,
      /runner has received a shutdown|runner.system.failure|\bset ?up (?:job|runner|java|jdk|node|python)\b|\bcheckout refs\/|actions\/(?:checkout|setup-)/,
    ),
  ],
  [
    'build',
    anyOf(
      /cannot find (?:symbol|module|name)|compilation (?:error|fail)|(?:failed to|could not) compile|\berror (?:TS|CS)\d/,
      /ModuleNotFoundError|ImportError|IndentationError|undefined reference|unresolved (?:import|reference)/,
      /\[build failed\]|NoSuchMethodError|does not provide an export|\.(?:java|kt|scala):\[#\]/,
    ),
  ],
  [
    'network',
    anyOf(
      /\bE(?:CONN(?:REFUSED|RESET|ABORTED)|TIMEDOUT|PIPE)\b|net::ERR_|socket hang up|fetch failed|broken pipe/,
      /connection (?:was )?(?:refused|reset|closed|aborted|timed out)|(?:Connect|Connection|Socket)(?:Refused|Reset)?(?:Error|Exception)/,
      /(?:could not|cannot|failed to|unable to) connect|too many (?:connections|requests|clients)|actively refused|chrome not reachable/,
      /bad gateway|service (?:temporarily )?unavailable|gateway time-?out|\b(?:50[234]|429)\b/,
    ),
  ],
  [
    'stale',
    /stale ?element|(?:not attached to|detached from) the (?:DOM|page)|click ?intercepted|intercepts pointer|not ?interactable|context was destroyed/i,
  ],
  [
    'race',
    /ConcurrentModification|deadlock|data race|EADDRINUSE|address already in use|database is locked|optimistic ?lock/i,
  ],
  ['timeout', /time[ds]?[ -]?out(?!put)|deadline exceeded/i],
  [
    'assertion',
    /assert|\bexpect|ComparisonFailure|\bshould\b| != |does not (?:contain|match|equal)|\bnot equal|\bwant\b|condition not satisfied/i,
  ],
  [
    'code',
    /(?:Type|Reference|Range|Syntax|Attribute|Name|Key|Index|Value|ZeroDivision|NoMethod)Error|Null(?:Pointer|Reference)|ClassCast|InvalidCast|DivideByZero|OutOf(?:Bounds|Range)|IllegalArgument|nil pointer|runtime error: /,
  ],
];

/** Reads a message whose numbers, but for status and compiler codes, are masked as #. */
export function kindOf(text: string): ErrorKind {
  return KINDS.find(([, pattern]) => pattern.test(text))?.[0] ?? 'other';
}

/** Whether the text points away from the code under test. */
export function isOutside(kind: ErrorKind): boolean {
  return kind === 'network' || kind === 'infrastructure';
}
