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

/** Marks where the values go: in the step that names the program, else in the last one that is not after a pipe. */
function withPlaceholder({ text, args = [], program }: ShellCommand): string {
  if (args.length === 0 || text.includes(ALL_ARGUMENTS)) return text;
  const bare = text.replace(QUOTED, (quoted) => (quoted.startsWith('#') ? ' ' : '_').repeat(quoted.length));
  const steps = [...bare.matchAll(STEP)]
    .filter(([step]) => !/^\s*(?:$|exit\b|\}\s*$)/.test(step))
    .map(({ 0: step, index }) => ({ index, bare: step, text: text.slice(index, index + step.trimEnd().length) }));
  const step =
    steps.findLast(({ text }) => program?.test(text)) ?? steps.findLast(({ index }) => bare[index - 1] !== '|');
  if (!step) return text;
  const end = step.index + step.text.length;
  const separator = NPM_SCRIPT.test(step.bare) && args[0] !== '--' ? ' --' : '';
  return `${text.slice(0, end)}${separator} ${ALL_ARGUMENTS}${text.slice(end)}`;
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
