/** Failures of the whole ledger. None is a `Refusal`, because callers take that for one file's problem and go on. */
import { codeOf, messageOf } from '../../model/refusal';
import type { Store } from '../../store/paths';
import { storeTroubleOf } from '../../store/trouble';

/** The ledger cannot be used, as with a full disk or a lock. The message is worded for the user. */
export class LedgerUnavailable extends Error {
  readonly code = 'LEDGER_UNAVAILABLE';
}

/** The ledger needs what the user has to know of, such as a rebuild, so a background process leaves it as it is. */
export class LeftToUser extends LedgerUnavailable {}

/** The ledger was set aside or removed during the work. A new one is open, so the work can be tried again. */
export class LedgerReplaced extends Error {
  readonly code = 'LEDGER_REPLACED';
}

/** Damage that our own checks found. It carries SQLite's code for corruption, so that both are handled alike. */
export class Damage extends Error {
  readonly code = 'SQLITE_CORRUPT';
}

/** SQLite has no code of its own for a garbled version number, in the file's header or in the search index. */
export const isDamage = (error: unknown): boolean =>
  /^SQLITE_(CORRUPT|NOTADB)/.test(codeOf(error) ?? '') ||
  (codeOf(error) === 'SQLITE_ERROR' && /^(unsupported|invalid fts5) file format/.test(messageOf(error)));

export const isLedgerFailure = (error: unknown): boolean => /^(SQLITE|LEDGER)_/.test(codeOf(error) ?? '');

export const isLocked = (error: unknown): boolean =>
  error instanceof LedgerUnavailable && codeOf(error.cause)?.startsWith('SQLITE_BUSY') === true;

/**
 * Wraps a full disk, a lock and the like in a `LedgerUnavailable` with advice. Any other error is returned as it is.
 */
export function withStoreAdvice(store: Store, error: unknown): unknown {
  const trouble = storeTroubleOf(error);
  if (trouble === undefined) return error;
  return new LedgerUnavailable(`${store.ledger} cannot be used (${messageOf(error)}). ${trouble}`, {
    cause: error,
  });
}
