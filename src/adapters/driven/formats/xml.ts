import { SAXParser } from 'sax';
import { grouped } from '../../../domain/text.js';
import { Foreign, type XmlElement, type XmlHandler } from './format.js';
import { LIMITS, megabytes } from './limits.js';
import { appended } from './strings.js';

interface OpenElement extends XmlElement {
  readonly parent: OpenElement | undefined;
  readonly kept: boolean;
  children: XmlElement[];
  text: string;
}

/** What all elements of one name share. */
interface Kind {
  readonly name: string;
  readonly isKept: boolean;
}

const MOST_KINDS = 24;
const NO_CHILDREN: XmlElement[] = [];
/** Slips of real producers and editors. After a bare `&`, sax takes even a `<` for text, which would hide a tag. */
const HARMLESS =
  /^(Invalid character (entity|in entity name(?![^]*Char: <))|Duplicate attribute|Unencoded < in attribute|No whitespace between|XML declaration|Invalid XML declaration|Malformed comment)/;
/** In a declaration or a malformed comment, a tag suggests that its end was missed, and that it hides tests. */
const TAG = /<[a-z]/i;
/** What a failed download leaves in a report's place. */
const SERVER_REPLY = /^(html|error)$/i;
const CHARACTER_REFERENCE = /&#(x[\da-f]{1,4}|\d{1,5});/gi;

/** sax leaves references that XML forbids as they are: colour codes, and emoji written as two halves. */
function resolved(text: string): string {
  return text.replace(CHARACTER_REFERENCE, (reference, digits: string) => {
    const code = Number(`0${digits}`);
    return code < 0x20 || code >= 0xd800 ? String.fromCharCode(code) : reference;
  });
}

function explain(error: Error, line: number, ended: boolean): string {
  if (error.message.startsWith('Max tag depth')) return `its elements nest deeper than the limit of ${LIMITS.depth}`;
  if (error.message.startsWith('Max buffer')) return `one value is over the limit of ${megabytes(LIMITS.tokenLength)}`;
  if (ended) return 'the XML is cut off before its end';
  return `the XML is malformed at line ${line + 1} (${error.message.split('\n')[0]!.slice(0, 100)})`;
}

/** Streams a document to the handler that `choose` gives for its root, and throws if it is not whole. */
export async function readXml(
  chunks: AsyncIterable<Uint8Array>,
  choose: (root: XmlElement) => XmlHandler | undefined,
): Promise<void> {
  // Some jobs join their reports with `cat`, so one file may hold several documents.
  const options = { maxTagDepth: LIMITS.depth, maxBufferLength: LIMITS.tokenLength, multipleDocuments: true };
  const parser = new SAXParser(true, options);
  let handler: XmlHandler | undefined;
  let current: OpenElement | undefined;
  let kinds: Kind[] = [];
  let kind: Kind | undefined;
  let prologue = '';
  let sawForbidden = false;
  let awaitsRoot = true;
  let ended = false;
  /** Where the last comment of each kind began. sax tells the two facts in either order. */
  const comments: { malformed?: number; withTag?: number } = {};

  function refuse(error: Error): never {
    throw new Error(explain(error, parser.line, ended));
  }

  function noteComment(kind: keyof typeof comments): void {
    comments[kind] = parser.startTagPosition;
    if (comments.malformed === comments.withTag) refuse(new Error('a comment has no proper end'));
  }

  /** A document has few names, and comparing a new string with each costs less than hashing it. */
  function kindOf(name: string): Kind {
    for (const known of kinds) if (known.name === name) return known;
    const learnt = { name, isKept: handler!.keeps.has(name) };
    if (kinds.length < MOST_KINDS) kinds.push(learnt);
    return learnt;
  }

  function openRoot(name: string, attributes: XmlElement['attributes']): OpenElement {
    const root = { name, attributes, parent: undefined, kept: false, children: NO_CHILDREN, text: '' };
    const chosen = choose(root);
    if (!chosen) {
      const Fault = handler || SERVER_REPLY.test(name) ? Error : Foreign;
      throw new Fault(`it is XML with the root element <${name.slice(0, 60)}>`);
    }
    handler = chosen;
    [kinds, kind] = [[], undefined];
    awaitsRoot = false;
    handler.comment?.(prologue);
    return root;
  }

  function gather(text: string): void {
    if (current?.kept) current.text = appended(current.text, text);
  }

  // V8 takes a function that is assigned to a property for long-lived, and would keep every file's tests with it.
  Object.assign<SAXParser, Partial<SAXParser>>(parser, {
    onerror(error) {
      if (!HARMLESS.test(error.message)) refuse(error);
      if (error.message.startsWith('Malformed comment')) noteComment('malformed');
      sawForbidden = true;
      parser.resume();
    },
    onprocessinginstruction({ name, body }) {
      if (TAG.test(body)) refuse(new Error('a declaration has no proper end'));
      if (name === 'xml' && !current) awaitsRoot = true;
    },
    oncomment(text) {
      if (TAG.test(text)) noteComment('withTag');
      if (current) handler!.comment?.(text);
      else prologue = text;
    },
    onopentag({ name, attributes }) {
      if (sawForbidden) for (const key in attributes) attributes[key] = resolved(attributes[key]!);
      if (current) {
        // Siblings mostly share a name.
        if (kind?.name !== name) kind = kindOf(name);
        const kept = kind.isKept && !handler!.skips?.(current);
        current = { name: kind.name, attributes, parent: current, kept, children: NO_CHILDREN, text: '' };
      } else current = openRoot(name, attributes);
    },
    ontext: gather,
    oncdata: gather,
    onclosetag() {
      const element = current!;
      current = element.parent;
      if (element.kept) {
        if (sawForbidden) element.text = resolved(element.text);
        if (current!.children === NO_CHILDREN) current!.children = [];
        if (current!.children.push(element) > LIMITS.children) {
          throw new Error(`one element holds more than the limit of ${grouped(LIMITS.children)} others`);
        }
      }
      handler!.close(element);
    },
  });

  for await (const chunk of chunks) parser.write(chunk).flush();
  ended = true;
  parser.close();
  if (awaitsRoot) throw new Error('the XML is cut off before its root element');
}
