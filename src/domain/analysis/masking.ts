const ROOTS =
  'home|Users|tmp|var|private|builds?|opt|root|work\\w*|__w|srv|mnt|usr|github|Volumes|agent|codebuild|bitbucket|drone';
/** An absolute path, but no part of a URL or of an HTTP request line. A folder's name may hold spaces. */
const ABSOLUTE_PATH =
  /(?<![\w:/.~<*)\]}-])(?<!\b(?:GET|POST|PUT|PATCH|DELETE|HEAD) )(?:file:\/\/)?(?:\/?[A-Za-z]:)?\/(?:[^\s/'"`<>:,]+(?: [^\s/'"`<>:,.]+){0,2}\/)*[^\s/'"`<>:,)]*/g;
const ON_DISK = new RegExp(`^(?:file:|/?[A-Za-z]:|/(?:${ROOTS})/)`);
const ABOUT_FILES = /ENOENT|EACCES|EEXIST|ENOTDIR|EISDIR|\b(?:file|directory|folder)\b|(?:File|Directory)Not/i;
const FILE_NAME = /[^/]+\.[A-Za-z]\w{0,7}(?=\.?$)/;

const UUID = /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi;
const DAY_OR_MONTH = /\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\b/g;
const VOLATILE_WORD = /\b(?:[a-f]{8,}\b|[A-Za-z]*\d[A-Za-z\d]*|tmp\w{6,})|(?<=_)[A-Za-z]*\d[A-Za-z\d]*/g;
const BEFORE_STATUS = /(?:status|http|code|answered|returned|responded)[^\d]{0,8}$/i;

/** Replaces with # what changes from one occurrence of a fault to the next: numbers, ids, dates and folders. */
export function maskVolatile(text: string): string {
  return withoutFolders(text)
    .replace(UUID, '#')
    .replace(DAY_OR_MONTH, '#')
    .replace(VOLATILE_WORD, (word: string, at: number, whole: string) =>
      isErrorCode(word, whole.slice(Math.max(0, at - 20), at)) ? word : '#',
    )
    .replace(/-?#(?:[-.,:+ ]{1,2}#)*/g, '#')
    .replace(/\s+/g, ' ');
}

/** Keeps a file's name. A folder's is dropped too, since it may be the checkout's. A route such as /api/cart stays. */
function withoutFolders(text: string): string {
  if (!text.includes('/') && !text.includes('\\')) return text;
  const aboutFiles = ABOUT_FILES.test(text);
  return text
    .replace(/\\+/g, '/')
    .replace(ABSOLUTE_PATH, (path) => FILE_NAME.exec(path)?.[0] ?? (aboutFiles || ON_DISK.test(path) ? '#' : path));
}

function isErrorCode(word: string, before: string): boolean {
  return /^[45]\d\d$/.test(word) ? BEFORE_STATUS.test(before) : /^(?:TS|CS)\d{4}$/.test(word);
}
