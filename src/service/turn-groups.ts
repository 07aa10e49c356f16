/** A session's changes, divided by turn or by who made them. */
import { turnsOf } from '../ledger/activity-queries';
import type { Origin, Receipt, SessionRecord } from '../ledger/model';
import { describeSession, resolveSession } from '../ledger/session-queries';
import { type Placed, turnFinder } from '../ledger/turn-queries';
import type { Measure } from '../review/measure';
import { NO_TURN, type Totals, type TurnGroup } from '../review/model';
import { netFile, ownTrails } from '../review/net';
import type { Context } from './context';
import { groupTotalsOf, leadingTotals } from './file-groups';
import { receiptsIn, unknownChangesIn } from './scope';

/** What one session changed itself. */
export interface SessionGroup {
  origin: Origin;
  /** Null once it is deleted. */
  session: SessionRecord | null;
  totals: Totals;
}

export interface TurnGroupsApi {
  /** The session's turns in which it or a descendant changed something, oldest first. */
  turnGroups(session: string): TurnGroup[];
  /** Those among the session and its descendants that changed something, by their first change. */
  sessionGroups(session: string): SessionGroup[];
}

interface Part<Key> {
  key: Key;
  receipts: Receipt[];
  origin: Origin | null;
  totals: Totals;
}

export function turnGroupsApi({ ledger }: Context, measure: Measure): TurnGroupsApi {
  function divide<Key>(session: string, keyOf: (change: Placed) => Key): Part<Key>[] {
    const byKey = Map.groupBy(receiptsIn(ledger, { session }), keyOf);
    const unknownByKey = Map.groupBy(unknownChangesIn(ledger, { session }), keyOf);
    return [...new Set([...byKey.keys(), ...unknownByKey.keys()])].map((key) => {
      const [receipts, unknown] = [byKey.get(key) ?? [], unknownByKey.get(key) ?? []];
      const files = ownTrails(receipts).map((trail) => netFile({ session }, trail, measure));
      const origin = (receipts[0] ?? unknown[0])?.origin ?? null;
      return { key, receipts, origin, totals: leadingTotals(groupTotalsOf(files, unknown.length)) };
    });
  }

  return {
    turnGroups: (session) =>
      ledger.read(() => {
        const id = resolveSession(ledger, session);
        const turns = new Map(turnsOf(ledger, id).map((turn) => [turn.id, turn]));
        return divide(session, turnFinder(ledger, id))
          .map(({ key: turn, receipts, totals }) => {
            const { prompt = null, startedAt = receipts[0]?.time ?? null } = turns.get(turn) ?? {};
            return { turn, prompt, startedAt: turn === NO_TURN ? null : startedAt, totals };
          })
          .sort((a, b) => (a.startedAt ?? '').localeCompare(b.startedAt ?? ''));
      }),

    sessionGroups: (session) =>
      ledger.read(() =>
        divide(session, ({ origin }) => origin?.id).flatMap(({ origin, totals }) => {
          if (!origin) return [];
          const record =
            origin.deletedAt === null ? describeSession(ledger, resolveSession(ledger, origin.id)) : null;
          return { origin, session: record, totals };
        }),
      ),
  };
}
