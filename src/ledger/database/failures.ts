/** Failures of the whole ledger. None is a `Refusal`, which callers take for the trouble of one file and pass over. */
import { codeOf, messageOf } from '../../model/refusal';
import type { Store } from '../../store/paths';
import { troubleOf } from '../../store/trouble';

/** A full disk, a lock and the like, in words. */
export class LedgerUnavailable extends Error {
  readonly code = 'LEDGER_UNAVAILABLE';
}

/** The work met a ledger that is now set aside or removed. The new one is open, and the work can start again. */
export class LedgerReplaced extends Error {
  readonly code = 'LEDGER_REPLACED';
}

/** Damage that we found ourselves, under the code that SQLite gives to what it finds. */
export class Damage extends Error {
  readonly code = 'SQLITE_CORRUPT';
}

export const isDamage = (error: unknown): boolean => /^SQLITE_(CORRUPT|NOTADB)/.test(codeOf(error) ?? '');

export const isLocked = (error: unknown): boolean =>
  error instanceof LedgerUnavailable && codeOf(error.cause)?.startsWith('SQLITE_BUSY') === true;

export function explained(store: Store, error: unknown): unknown {
  const trouble = troubleOf(error);
  if (trouble === undefined) return error;
  return new LedgerUnavailable(`${store.ledger} cannot be used (${messageOf(error)}). ${trouble}`, {
    cause: error,
  });
}
