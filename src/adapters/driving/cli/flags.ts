import { InvalidArgumentError, Option, type Command } from 'commander';
import * as z from 'zod';
import { flagOf, inputFor } from '../../../application/input.js';
import type { Signature } from '../../../application/operation.js';

/** The schema, and each that it wraps as an optional, a default or a transform. */
function layersOf(schema: z.core.$ZodType): z.core.$ZodTypes[] {
  const outer = schema as z.core.$ZodTypes;
  const { def } = outer._zod;
  if ('innerType' in def) return [outer, ...layersOf(def.innerType)];
  if (def.type === 'pipe') return [outer, ...layersOf(def.in._zod.def.type === 'transform' ? def.out : def.in)];
  return [outer];
}

function coreOf(schema: z.core.$ZodType): z.core.$ZodTypes['_zod']['def'] {
  return layersOf(schema).at(-1)!._zod.def;
}

/** As the MCP tool shows it: an optional or a default takes the description of what it wraps. */
function descriptionOf(schema: z.ZodType): string {
  return (
    layersOf(schema)
      .map((layer) => z.globalRegistry.get(layer)?.description)
      .find(Boolean) ?? ''
  );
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
