const MARKUP = /<(?:br ?\/?|img [^<>]*|\/(?:p|div|span|a|b|i|u|strong|em|code|pre|[ou]l|li|table|h[1-6]))>/i;

/** Any text as HTML that shows exactly that text. */
export function literalHtml(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;').replace(/\r?\n/g, '<br>');
}

/**
 * What an author wrote, for one of Zephyr's HTML fields. HTML is kept, so that a text read from Zephyr can be sent back.
 * In other text, line breaks and placeholders such as <username> are kept from vanishing.
 */
export function authoredHtml(text: string): string {
  return MARKUP.test(text) ? text : text.replace(/<(?=[a-z/!?])/gi, '&lt;').replace(/\r?\n/g, '<br>');
}
