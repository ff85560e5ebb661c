import type { Findings } from './findings.js';

/** What a runner adapter knows about a report that it asked for. */
export interface RunnerContext {
  /** The project's folder, which test files are named relative to. */
  readonly root?: string;
  /** `raw` is the test's entry in the report. */
  readonly selectorOf?: (test: { file: string; titles: readonly string[]; raw: Json }) => string;
}

/** Untrusted JSON. Any field may be missing or of another type, so values pass through `textOf` and its kin. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Json = any;

export interface XmlElement {
  readonly name: string;
  readonly attributes: Readonly<Record<string, string | undefined>>;
  readonly parent: XmlElement | undefined;
  /** Only those that the handler `keeps`. */
  readonly children: readonly XmlElement[];
  /** Gathered only for kept elements. A long text loses its middle. */
  readonly text: string;
}

export interface XmlHandler {
  /** Elements that stay, with their text, on their parent. All others are forgotten once closed. */
  readonly keeps: ReadonlySet<string>;
  /** Elements in which nothing is kept after all. */
  skips?(element: XmlElement): boolean;
  close(element: XmlElement): void;
  /** The comment before the root, and each within it. */
  comment?(text: string): void;
}

export interface LineHandler {
  line(text: string): void;
  end(): void;
}

/** A format says what it recognises, and puts what it reads into `Out`. It throws on content that makes no sense. */
export interface XmlFormat<Out = Findings> {
  readonly name: string;
  recognises(root: XmlElement): boolean;
  start(out: Out): XmlHandler;
}

export interface JsonFormat<Out = Findings> {
  readonly name: string;
  recognises(json: Json): boolean;
  read(json: Json, out: Out, context: RunnerContext): void;
}

export interface LineFormat<Out = Findings> {
  readonly name: string;
  /** `head` is the file's first few kilobytes. */
  recognises(head: string): boolean;
  start(out: Out): LineHandler;
}

export interface Formats<Out> {
  readonly xml: readonly XmlFormat<Out>[];
  readonly json: readonly JsonFormat<Out>[];
  readonly lines: readonly LineFormat<Out>[];
}

/** Content that is sound, but in none of the formats. The message says what it is. */
export class Foreign extends Error {}

/** Content that is not XML, JSON or any line-based format. */
export class Unrecognised extends Error {}

export function textOf(value: unknown): string {
  return typeof value === 'string' ? value : typeof value === 'number' ? String(value) : '';
}

export function listOf(value: unknown): readonly Json[] {
  return Array.isArray(value) ? value : [];
}

export function child(element: XmlElement | undefined, name: string): XmlElement | undefined {
  return element?.children.find((each) => each.name === name);
}

export function ancestor(element: XmlElement, name: string): XmlElement | undefined {
  let at = element.parent;
  while (at && at.name !== name) at = at.parent;
  return at;
}
