/** Names a port or service and carries its type, so that wiring is checked without the core knowing the container. */
export interface Token<T> {
  readonly id: symbol;
  /** Any number of features contribute an element each. */
  readonly many: boolean;
  readonly type?: T;
}

export type Needs = Readonly<Record<string, Token<unknown>>>;
export type Resolved<N extends Needs> = { readonly [K in keyof N]: N[K] extends Token<infer T> ? T : never };

export function token<T>(name: string): Token<T> {
  return { id: Symbol(name), many: false };
}

export function listToken<T>(name: string): Token<readonly T[]> {
  return { id: Symbol(name), many: true };
}
