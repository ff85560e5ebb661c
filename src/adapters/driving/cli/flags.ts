import { InvalidArgumentError, Option, type Command } from 'commander';
import * as z from 'zod';
import { flagOf, inputFor } from '../../../application/input.js';
import type { Signature } from '../../../application/operation.js';

/** The schema under any optional, default or transform. */
function coreOf(schema: z.core.$ZodType): z.core.$ZodTypes['_zod']['def'] {
  const def = (schema as z.core.$ZodTypes)._zod.def;
  if ('innerType' in def) return coreOf(def.innerType);
  if (def.type === 'pipe') return coreOf(def.in._zod.def.type === 'transform' ? def.out : def.in);
  return def;
}

/** As the MCP tool shows it: an optional or a default takes the description of what it wraps. */
function descriptionOf(schema: z.ZodType): string {
  return z.toJSONSchema(schema, { io: 'input' }).description ?? '';
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new InvalidArgumentError('It is not valid JSON.');
  }
}

/** Turns typed text into the argument's type. What does not convert is passed on, for the schema to refuse. */
function convert(schema: z.core.$ZodType, text: string, previous?: unknown): unknown {
  const def = coreOf(schema);
  switch (def.type) {
    case 'number':
      return text.trim() === '' || Number.isNaN(Number(text)) ? text : Number(text);
    case 'enum':
      return Object.values(def.entries).find((choice) => String(choice).toLowerCase() === text.toLowerCase()) ?? text;
    case 'array': {
      const isJsonList = /^\[\s*(["{[].*)?\]$/s.test(text.trim());
      return [
        ...((previous as unknown[]) ?? []),
        ...(isJsonList ? (parseJson(text) as unknown[]) : [convert(def.element, text)]),
      ];
    }
    case 'object':
    case 'record': {
      if (text.trimStart().startsWith('{')) return { ...(previous as object), ...(parseJson(text) as object) };
      const [, key, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
      if (key === undefined) throw new InvalidArgumentError('Give key=value or a JSON object.');
      return { ...(previous as object), [key]: value };
    }
    default:
      return text;
  }
}

function optionFor(name: string, schema: z.ZodType): Option {
  const def = coreOf(schema);
  const description = descriptionOf(schema);
  if (def.type === 'boolean') {
    return new Option(
      schema.safeParse(undefined).data === true ? flagOf(name).replace('--', '--no-') : flagOf(name),
      description,
    );
  }
  const placeholder =
    def.type === 'enum'
      ? Object.values(def.entries).join('|')
      : def.type === 'number'
        ? 'n'
        : def.type === 'record'
          ? 'key=value'
          : 'value';
  const repeats = def.type === 'array' || def.type === 'record' ? ' (repeatable)' : '';
  return new Option(`${flagOf(name)} <${placeholder}>`, description + repeats).argParser((text, previous) =>
    convert(schema, text, previous),
  );
}

/** Declares an operation's arguments on its command. Returns a function that collects them after parsing. */
export function declareArguments(command: Command, operation: Signature): () => Record<string, unknown> {
  const { positionals = [], fileArgument } = operation;
  const shape: Record<string, z.ZodType> = inputFor(operation, 'cli').shape;
  const options = Object.entries(shape).map(([name, schema]) => {
    const option = optionFor(name, schema).hideHelp(positionals.includes(name));
    command.addOption(option);
    return [name, option.attributeName()] as const;
  });
  for (const name of positionals) {
    const schema = shape[name]!;
    const label = name === fileArgument ? 'file' : flagOf(name).slice(2);
    const description = name === fileArgument ? 'A file; standard input when absent or "-"' : descriptionOf(schema);
    // Optional even when the argument is required, because its flag may give it instead.
    command.argument(`[${label}${coreOf(schema).type === 'array' ? '...' : ''}]`, description, (text, previous) =>
      convert(schema, text, previous),
    );
  }
  return () => {
    const byFlag = options.map(([name, attribute]) => [name, command.getOptionValue(attribute)]);
    const byPosition = positionals
      .map((name, i) => [name, command.processedArgs[i]])
      .filter(([, value]) => value?.length !== 0);
    return Object.fromEntries([...byFlag, ...byPosition].filter(([, value]) => value !== undefined));
  };
}
