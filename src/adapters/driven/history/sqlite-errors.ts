import { codeOf, messageOf, WhyredError } from '../../../domain/errors.js';

/** SQLite's primary result codes. */
const [PERM, BUSY, READONLY, IOERR, CORRUPT, FULL, CANTOPEN, PROTOCOL, NOTADB] = [3, 5, 8, 10, 11, 13, 14, 15, 26];

/** The file system's errors, as the SQLite code that means the same. */
const SYSTEM_CODES: Readonly<Record<string, number>> = {
  EACCES: READONLY,
  EPERM: READONLY,
  EROFS: READONLY,
  ENOSPC: FULL,
  EDQUOT: FULL,
  EFBIG: FULL,
};

function resultCode(error: unknown): number | undefined {
  const extended = (error as { errcode?: number }).errcode;
  return extended === undefined ? SYSTEM_CODES[codeOf(error) ?? ''] : extended & 0xff;
}

export function isBusy(error: unknown): boolean {
  const code = resultCode(error);
  return code === BUSY || code === PROTOCOL;
}

export function corrupt(path: string, reason: string): WhyredError {
  return new WhyredError(
    'store',
    `The history in ${path} is corrupt (${reason}). It was left as it is.`,
    'Restore it from a backup, or move history.db* aside: whyred then starts anew from the reports that still exist.',
  );
}

export function explain(error: unknown, path: string): WhyredError {
  if (error instanceof WhyredError) return error;
  const fault = (message: string, remedy?: string): WhyredError =>
    new WhyredError('store', message, remedy, { cause: error });
  switch (resultCode(error)) {
    case FULL:
      return fault(`The disk that holds ${path} is full.`, 'Free some space and try again. The saved runs are intact.');
    case IOERR:
      return fault(
        `The disk refused to read or write ${path}; it may be full or over a quota.`,
        'Free some space, or check the disk, and try again.',
      );
    case PERM:
    case READONLY:
    case CANTOPEN:
      return fault(
        `The history in ${path} cannot be written: the workspace is read-only, or its files are another user's.`,
        'Make that folder writable, or keep the history in PostgreSQL with WHYRED_DATABASE_URL.',
      );
    case CORRUPT:
    case NOTADB:
      return corrupt(path, messageOf(error));
    case BUSY:
    case PROTOCOL:
      return fault(`Another process has kept ${path} locked for a minute.`, 'Let it finish, or end it, and try again.');
    default:
      return fault(`The history in ${path} cannot be used: ${messageOf(error)}.`);
  }
}
