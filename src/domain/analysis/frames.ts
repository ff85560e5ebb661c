import { remembering } from './grouping.js';

/** A line of a stack trace that lies in the project's own code. */
export interface Frame {
  /** As the trace gives it, with forward slashes: absolute, relative, or a JVM package path. */
  readonly file: string;
  readonly line?: number;
  readonly function?: string;
}

const LONGEST_LINE = 500;
const MOST_FRAMES = 12;

const MAY_BE_FRAME = /^\s*(?:at|File) |\.\w+(?:\?[^:]*)?:\d/;
const JVM = /^at (?:\S*\/)?([\w$.]+)\.([^.(]+)\(([\w$-]+\.\w+)(?::(\d+))?\)/;
const DOTNET = /^at ([^\s(]+)\(.*\) in (.+):line (\d+)$/;
const V8 =
  /^(?:at|❯) (?:async )?(?:([^()/\\]+?) \(|([^\s/\\]+) (?=\S+$))?(.+?\.\w+)(?:\?[^:]*)?:(\d+)(?::\d+)?\)?(?: \{)?$/;
const PYTHON = /^File "(.+)", line (\d+)(?:, in (.+))?/;
/** pytest, Ruby, Go, PHP and Rust start the line with "path:line". */
const PATH_FIRST =
  /^(?:#\d* |from )?((?:(?:[A-Za-z]:\\|\/)[^:]*|[\w./\\@~+-]+)\.[a-z]{1,5}):(\d+)(?::\s?in [`']?([\w.#<>]+))?(?:[:\s']|$)/;

const LIBRARY_PATH =
  /node_modules|^node:|^internal\/.*\.js$|(?:site|dist)-packages|\/lib\/python\d|\/gems\/|\/lib\/ruby\/|(?:^|\/)vendor\/|\/pkg\/mod\/|\/src\/(?:runtime|testing)\/[\w/]+\.(?:go|s)$|\/rustc\/|\.cargo\//;
const LIBRARY_PACKAGE =
  /^(?:javax?|jdk|sun|com\.sun|kotlinx?|scala|groovy|android|androidx|junit|System|Microsoft|NUnit|Xunit|io\.(?:cucumber|appium|restassured|netty)|com\.(?:google\.common|microsoft\.playwright)|org\.(?:junit|testng|opentest4j|hamcrest|assertj|mockito|gradle|scalatest|spockframework|springframework|openqa|awaitility|codehaus\.groovy|apache\.(?:maven|tools\.ant)))\./;
const TEST_FILE = /(?:[._-](?:test|spec|cy|e2e)s?|(?:Tests?|TestCase|Spec|IT))\.\w+$|(?:^|\/)(?:test_|Test[A-Z])[^/]*$/;

/** The project's frames, the one that threw first. Libraries, runtimes and test frameworks are left out. */
export function projectFrames(stack: string | undefined, most = MOST_FRAMES): Frame[] {
  if (!stack) return [];
  const outermostFirst = stack.includes('.py') && /\.py(?:", line |:)\d/.test(stack);
  const frames: Frame[] = [];
  for (let start = 0; start < stack.length && (outermostFirst || frames.length < most);) {
    const end = stack.indexOf('\n', start);
    const line = stack.slice(start, end < 0 ? undefined : end);
    const frame = line.length <= LONGEST_LINE && MAY_BE_FRAME.test(line) ? projectFrameOf(line) : null;
    if (frame) frames.push(frame);
    start += line.length + 1;
  }
  return outermostFirst ? frames.reverse().slice(0, most) : frames;
}

const projectFrameOf = remembering((line) => {
  const frame = frameOf(line.trim());
  return frame && !LIBRARY_PATH.test(frame.file) ? frame : null;
});

function frameOf(text: string): Frame | undefined {
  let match: RegExpExecArray | null;
  if ((match = JVM.exec(text))) {
    const [, owner = '', method, file, line] = match;
    if (LIBRARY_PACKAGE.test(owner)) return undefined;
    return frame([...owner.split('.').slice(0, -1), file].join('/'), line, method);
  }
  if ((match = DOTNET.exec(text))) {
    return LIBRARY_PACKAGE.test(match[1]!) ? undefined : frame(match[2]!, match[3], match[1]);
  }
  if ((match = V8.exec(text))) return frame(match[3]!, match[4], match[1] ?? match[2]);
  if ((match = PYTHON.exec(text) ?? PATH_FIRST.exec(text))) return frame(match[1]!, match[2], match[3]);
  return undefined;
}

function frame(path: string, line: string | undefined, name: string | undefined): Frame {
  const file = path.replaceAll('\\', '/').replace(/^file:\/\//, '');
  return { file, line: line ? Number(line) : undefined, function: name };
}

export function isTestFile(file: string): boolean {
  return TEST_FILE.test(file);
}

export function fileName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}
