/** Shell text from the user's own files, and values that reach one of its programs without the shell reading them. */
export interface ShellCommand {
  readonly text: string;
  readonly args?: readonly string[];
  /** Finds the program that takes the values. */
  readonly program?: RegExp;
}

export const ALL_ARGUMENTS = '"$@"';
const QUOTED = /\\[^]|'[^']*'|"(?:\\[^]|[^"\\])*"|(?<=^|\s)#.*/g;
/** One program with its arguments. The `&` of a redirection such as `2>&1` does not end it. */
const STEP = /(?:[<>]&|[^&|;()\n])+/g;
const NPM_SCRIPT = /^\s*(?:\w+=\S*\s+)*npm\s(?!.*\s--(?:\s|$))/;

/** Where the step that takes the values lies: the one that names the program, else the last that is not after a pipe. */
export function runnerStep({ text, program }: ShellCommand): { start: number; end: number } | undefined {
  const bare = unquoted(text);
  const steps = [...bare.matchAll(STEP)]
    .filter(([step]) => !/^\s*(?:$|exit\b|\}\s*$)/.test(step))
    .map(({ 0: step, index }) => ({ start: index, end: index + step.trimEnd().length }));
  return (
    steps.findLast(({ start, end }) => program?.test(text.slice(start, end))) ??
    steps.findLast(({ start }) => bare[start - 1] !== '|')
  );
}

/** Blanks out quoted text and comments, and keeps every position. */
function unquoted(text: string): string {
  return text.replace(QUOTED, (quoted) => (quoted.startsWith('#') ? ' ' : '_').repeat(quoted.length));
}

function withPlaceholder(command: ShellCommand): string {
  const { text, args = [] } = command;
  const step = args.length > 0 && !text.includes(ALL_ARGUMENTS) && runnerStep(command);
  if (!step) return text;
  const separator = NPM_SCRIPT.test(unquoted(text.slice(step.start, step.end))) && args[0] !== '--' ? ' --' : '';
  return `${text.slice(0, step.end)}${separator} ${ALL_ARGUMENTS}${text.slice(step.end)}`;
}

export function invocation(command: ShellCommand): { file: string; args: string[]; shell: boolean } {
  const { args = [] } = command;
  const text = withPlaceholder(command);
  if (process.platform !== 'win32') return { file: '/bin/sh', args: ['-c', text, 'sh', ...args], shell: false };
  if (args.length === 0) return { file: text, args: [], shell: true };
  // cmd.exe has no safe way to pass a value, so a command that takes one is started without a shell.
  const words = text.match(/(?:"[^"]*"|[^\s"])+/g) ?? [];
  const [file = '', ...rest] = words.flatMap((word) => (word === ALL_ARGUMENTS ? args : word.replaceAll('"', '')));
  return { file, args: rest, shell: false };
}

export function quote(value: string): string {
  return /^[\w@%+=:,./-]+$/.test(value) ? value : `'${value.replaceAll("'", String.raw`'\''`)}'`;
}

/** The same command as a person would type it. */
export function typed(command: ShellCommand): string {
  return withPlaceholder(command).replace(ALL_ARGUMENTS, () => (command.args ?? []).map(quote).join(' '));
}
