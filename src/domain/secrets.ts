export type Mask = (text: string) => string;

const HIDDEN = '[masked]';
const SHORTEST_SECRET = 6;
const SECRET_NAME = String.raw`(?:passw(?:or)?d|passphrase|secret|token|api[_-]?key|access[_-]?key|private[_-]?key|secret[_-]?key|credentials?)`;

/** Each pattern hides its whole match but the first group. Repeats are bounded or end the match, to stay linear. */
const PATTERNS: readonly RegExp[] = [
  /()-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]{0,20}PRIVATE KEY-----|$)/g,
  /(\b(?:authorization|(?:set-)?cookie)\\?["']?[ \t]{0,4}(?::|=>?)[ \t]{0,4}(?:\[?\\?["'])?(?:(?:bearer|basic|token|digest) )?)(?!(?:bearer |basic |token |digest )?\[masked\])[^\s"'\\][^\r\n"'\\]*/gi,
  /(\bbearer )(?=[a-z]{0,40}[\d._~+/-])[\w.~+/-]{12,}=*/gi,
  /(:\/\/[^\s:/@]{0,200}:)[^\s/]{1,200}(?=@)/g,
  /()\b(?:gh[pousr]_|github_pat_|gl(?:pat|dt|rt|cbt|ptt)-|xox[abeprs]-|ATATT|npm_(?=[A-Za-z0-9]{30})|[sr]k_(?:live|test)_|sk-(?=[\w-]{30})|AIza)[\w=-]{10,}/g,
  /()\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g,
  /()(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
  /(hooks\.slack\.com\/(?:services|workflows|triggers)\/|\.webhook\.office\.com\/|[?&](?:sig|signature|x-amz-signature)=)[^\s"'&]+/gi,
  new RegExp(String.raw`(${SECRET_NAME}\\?["']?[ \t]{0,4}(?::|=>?)[ \t]{0,4}\\?(["']))[^\r\n]{1,2000}?(?=\\?\2)`, 'gi'),
  // Unquoted after a colon is often prose ("unexpected token: identifier"), so there a token needs a digit.
  new RegExp(
    String.raw`(${SECRET_NAME}(?:=|[ \t]{0,4}[:=][ \t]{1,4}(?=[^\s\d]{0,200}\d))|(?:passw(?:or)?d|secret|api[_-]?key):[ \t]{1,4})(?![=>"'{[(\\])[^\s"'&,;]{4,}`,
    'gi',
  ),
];

/** One cheap test spares most texts the patterns. */
const MIGHT_HOLD_SECRET = new RegExp(
  String.raw`${SECRET_NAME}|PRIVATE KEY|authorization|cookie|bearer |://|gh[pousr]_|github_pat_|gl[a-z]{2,3}-|xox|ATATT|npm_|[sr]k[_-]|AIza|A[KS]IA|eyJ|sig|hook`,
  'i',
);

export function looksSecret(variableName: string): boolean {
  return /TOKEN|SECRET|PASSW(OR)?D|PASSPHRASE|(API|ACCESS|PRIVATE)_?KEY|CREDENTIAL|WEBHOOK_URL|^WHYRED_DATABASE_URL$/i.test(
    variableName,
  );
}

/** Hides the given values, also percent-encoded, and anything shaped like a credential. */
export function createMask(secrets: readonly string[] = []): Mask {
  const known = [...new Set(secrets.flatMap((secret) => [secret, encodeURIComponent(secret)]))]
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .sort((a, b) => b.length - a.length);
  return (text) => {
    let masked = text;
    for (const secret of known) masked = masked.replaceAll(secret, HIDDEN);
    if (!MIGHT_HOLD_SECRET.test(masked)) return masked;
    for (const pattern of PATTERNS) masked = masked.replace(pattern, `$1${HIDDEN}`);
    return masked;
  };
}
