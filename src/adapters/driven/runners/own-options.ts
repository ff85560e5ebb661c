import { runnerStep, type ShellCommand } from '../processes/shell.js';

const VALUE = String.raw`(?:"[^"]*"|'[^']*'|\S)+`;
const FAIL_FAST = /\s(?:--bail|-b|-x|--max-failures)(?:(?:=|\s+)\d+)?(?=\s|$)/g;

/** The values that the user's command and profile give to an option. `names` is a pattern, such as "--grep|-g". */
export function ownValues(command: ShellCommand, names: string): string[] {
  return lift(command, names).values;
}

export function withoutOption(command: ShellCommand, names: string): ShellCommand {
  return lift(command, names).rest;
}

/** A run that stops at its first failure would hide the others. */
export function withoutFailFast(step: string): string {
  return step.replace(FAIL_FAST, '');
}

/** Changes the step that starts the runner, and no other. */
export function rewritten(command: ShellCommand, rewrite: (step: string) => string): ShellCommand {
  const { text } = command;
  const { start, end } = runnerStep(command) ?? { start: 0, end: 0 };
  return { ...command, text: text.slice(0, start) + rewrite(text.slice(start, end)) + text.slice(end) };
}

function lift(command: ShellCommand, names: string): { values: string[]; rest: ShellCommand } {
  const values: string[] = [];
  const { text } = rewritten(command, (step) => {
    // What comes before the runner's name belongs to a launcher, such as `dotenv -c test -- jest`.
    const start = Math.max(0, command.program ? step.search(command.program) : 0);
    const option = new RegExp(String.raw`\s(?:${names})(?:=|\s+)(${VALUE})`, 'g');
    const options = step.slice(start).replace(option, (_, value: string) => {
      values.push(value.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
      return '';
    });
    return step.slice(0, start) + options;
  });
  const args: string[] = [];
  const waiting = [...(command.args ?? [])];
  const asArgument = new RegExp(`^(?:${names})(?:=([^]*))?$`);
  for (let arg; (arg = waiting.shift()) !== undefined;) {
    const match = asArgument.exec(arg);
    if (match) values.push(match[1] ?? waiting.shift() ?? '');
    else args.push(arg);
  }
  return { values, rest: { ...command, text, args } };
}
