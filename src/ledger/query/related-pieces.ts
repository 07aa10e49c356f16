/** What git did to a file during a call, where the call's own pieces of that path do not show it. */
import { type SideColumns, sidesOf, type StoredSides } from '../contents/stored-sides';
import type { Ledger } from '../database/ledger';

/** The first piece that a call reported of the file. */
interface FirstPiece {
  call: number | null;
  since: number;
  time: number;
  movedFrom: string | null;
  gitOperation: string | null;
}

type GitsPiece = StoredSides & { gitOperation: string; isRestored: false };

/** Keeps the work linear when a long call spans many stashes. */
const MOST_STASHES = 8;

/** If git renamed the file, what others changed under its earlier name during the call came along with it. */
export function editsCarriedBy(
  ledger: Ledger,
  { movedFrom, gitOperation, call, since, time }: FirstPiece,
): GitsPiece[] {
  if (movedFrom === null || gitOperation === null) return [];
  return ledger
    .all<SideColumns>(
      `SELECT * FROM observations WHERE path = ? AND time BETWEEN ? AND ? AND since >= ? AND call_id IS NOT ?
         AND before_state = 'bytes' AND after_state = 'bytes' ORDER BY time`,
      ...[movedFrom, since, time, since, call],
    )
    .map((row) => ({ ...sidesOf(row), gitOperation, isRestored: false }));
}

/** What git did in the same call under the file's earlier name. Another call may have made the rename before that. */
export function piecesBeforeRename(ledger: Ledger, { movedFrom, call, since }: FirstPiece): GitsPiece[] {
  if (movedFrom === null) return [];
  return ledger
    .all<SideColumns & { git_operation: string }>(
      `SELECT * FROM observations WHERE path = ? AND time >= ? AND call_id = ? AND git_operation NOTNULL
         AND before_state = 'bytes' AND after_state = 'bytes' ORDER BY time`,
      ...[movedFrom, since, call],
    )
    .map((row) => ({ ...sidesOf(row), gitOperation: row.git_operation, isRestored: false }));
}

/** The stashes that other calls made during this one. The hook does not see one that is gone again at the call's end. */
export function stashedDuring(
  ledger: Ledger,
  path: string,
  { call, since, time }: FirstPiece,
): StoredSides[] {
  return ledger
    .all<SideColumns>(
      `SELECT * FROM observations WHERE path = ? AND time BETWEEN ? AND ? AND call_id IS NOT ?
         AND git_operation = 'stash' ORDER BY time DESC LIMIT ?`,
      ...[path, since, time, call, MOST_STASHES],
    )
    .map(sidesOf);
}
