export interface Progress {
  readonly message: string;
  readonly done?: number;
  readonly total?: number;
}

/** What long work needs from whoever asked for it. */
export interface Work {
  readonly signal: AbortSignal;
  /** Cheap: call it as often as there is news. */
  progress(progress: Progress): void;
  /** Adds a caveat to the result, such as what was assumed or could not be fetched. */
  note(text: string): void;
}
