/** Whose fault it is: the call's arguments, the set-up, a remote service, the history store, or nobody's. */
export type Cause = 'input' | 'config' | 'upstream' | 'store' | 'cancelled';

/** A fault that users can act on. Any other error is reported as a defect of whyred. */
export class WhyredError extends Error {
  constructor(
    readonly kind: Cause,
    message: string,
    readonly remedy?: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Reads the property rather than using instanceof, which fails for errors from another realm. */
export function messageOf(error: unknown): string {
  const message = (error as { message?: unknown } | undefined)?.message;
  return typeof message === 'string' ? message : String(error);
}

export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}
