import { turnsOf } from '../ledger/activity-queries';
import { NO_TURN } from '../ledger/model';
import { resolveSession } from '../ledger/session-queries';
import { turnFinder } from '../ledger/turn-queries';
import type { Measure } from '../review/measure';
import type { TurnGroup } from '../review/model';
import { netFile, ownTrails, totalsOf } from '../review/net';
import type { Context } from './context';
import { receiptsIn, unknownChangesIn } from './scope';

export interface TurnGroupsApi {
  /** The session's turns in which it or a descendant changed something, oldest first. */
  turnGroups(session: string): TurnGroup[];
}

export function turnGroupsApi({ ledger }: Context, measure: Measure): TurnGroupsApi {
  return {
    turnGroups: (session) =>
      ledger.read(() => {
        const id = resolveSession(ledger, session);
        const turnOf = turnFinder(ledger, id);
        const receipts = Map.groupBy(receiptsIn(ledger, { session }), turnOf);
        const unknown = Map.groupBy(unknownChangesIn(ledger, { session }), turnOf);
        const turns = new Map(turnsOf(ledger, id).map((turn) => [turn.id, turn]));
        return [...new Set([...receipts.keys(), ...unknown.keys()])]
          .map((turn) => {
            const files = ownTrails(receipts.get(turn) ?? []).map((trail) =>
              netFile({ session, turn }, trail, measure),
            );
            const { prompt = null, startedAt = receipts.get(turn)?.[0]?.time ?? null } =
              turns.get(turn) ?? {};
            const totals = totalsOf(files, unknown.get(turn)?.length ?? 0);
            return { turn, prompt, startedAt: turn === NO_TURN ? null : startedAt, totals };
          })
          .sort((a, b) => (a.startedAt ?? '').localeCompare(b.startedAt ?? ''));
      }),
  };
}
