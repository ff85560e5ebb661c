import { plainText } from './text.js';

/** Unseen, but it ends the name that a mention or a reference would match. */
export const BREAK = '\u200b';

/**
 * Text for one line of GitHub or GitLab Markdown, table cells included: it makes no markup, link, mention, reference or
 * quick action.
 */
export function markdownText(text: string): string {
  return withoutMentions(oneLine(text))
    .replace(/[\\`*[\]<>|~&$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|:(?=\/\/)|(?<=\bwww)\./giu, '\\$&')
    .replace(/^[#+=-]|(?<=^\d{1,9})[.)](?= |$)/, '\\$&')
    .replace(/^\//, `${BREAK}/`);
}

/** For text that is not Markdown but is still searched for mentions and references, such as an issue's title. */
export function withoutMentions(text: string): string {
  return text.replace(/[@#!%](?=[\w"])/g, `$&${BREAK}`);
}

/** A code span. In a table cell, a bar must be escaped even there. */
export function markdownCode(text: string, { inTable = false } = {}): string {
  const line = oneLine(text);
  if (line === '') return '';
  const ticks = '`'.repeat(longestTicks(line) + 1);
  const pad = ticks.length > 1 ? ' ' : '';
  return `${ticks}${pad}${inTable ? line.replaceAll('|', '\\|') : line}${pad}${ticks}`;
}

/**
 * A fenced block that its content cannot close. GitLab's older quick-action filter knows only fences of three
 * backticks, so a line that starts with a slash is also indented by a space.
 */
export function markdownBlock(text: string, language = 'text'): string {
  const content = plainText(text).trimEnd().replace(/^\//gm, ' /');
  const fence = '`'.repeat(Math.max(3, longestTicks(content) + 1));
  return `${fence}${language}\n${content}\n${fence}`;
}

/** Only a web address becomes a link. */
export function markdownLink(label: string, url: string | undefined): string {
  const address = URL.parse(url ?? '');
  if (!address || !/^https?:$/.test(address.protocol)) return markdownText(label);
  const href = address.href.replace(/[()|\\`]/g, (character) => `%${character.charCodeAt(0).toString(16)}`);
  return `[${markdownText(label)}](${href})`;
}

function oneLine(text: string): string {
  return plainText(text).replace(/\s+/g, ' ').trim();
}

function longestTicks(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}
