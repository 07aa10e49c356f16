import { basename } from 'node:path';
import type { Selection } from '../../service/selection';
import type { Host } from '../host';
import type { LiveLedger } from '../live/live-ledger';
import { oneLine } from '../plain-text';
import { chooseSession } from '../sessions/choose';
import type { Row } from '../tree/row';

export interface Chosen {
  selection: Selection;
  /** The session's. */
  title: string;
}

/** Registers a command on the changes that a row stands for, or else on those of a session. */
export function selectionCommand(
  host: Host,
  ledger: LiveLedger,
  { name, question }: { name: string; question: string },
  run: (chosen: Chosen, argument: unknown) => Promise<void>,
): void {
  host.command(name, async (target?: Row | string, argument?: unknown) => {
    const selection = typeof target === 'object' ? target.selection : undefined;
    const session = await chooseSession(ledger, selection?.session ?? target, { question });
    if (!session) return;
    await ledger.sync();
    await run({ selection: selection ?? { session: session.id }, title: oneLine(session.title) }, argument);
  });
}

/** Completes "Revert …". */
export function describeChosen({ selection: { receipt, paths, turn }, title }: Chosen): string {
  const [only] = paths?.length === 1 ? (paths[0] ?? []) : [];
  const what = receipt !== undefined ? 'one change' : turn !== undefined ? 'one turn' : 'the changes';
  return `${what} of "${title}"${only === undefined ? '' : ` in ${oneLine(basename(only))}`}`;
}
