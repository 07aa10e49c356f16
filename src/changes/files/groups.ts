/** A session's changes, divided by turn or by who made them. */
import type { Context } from '../../ledger/database/store-context';
import { turnsOf } from '../../ledger/query/activity';
import { describeSession, resolveSession } from '../../ledger/query/sessions';
import { type Placed, turnFinder } from '../../ledger/query/turn-of-change';
import { NO_TURN, type Totals, type TurnGroup } from '../../model/changed-file';
import type { Origin, Receipt, SessionRecord } from '../../model/receipt';
import type { Measure } from '../lines/diff-cache';
import { receiptsIn, unknownChangesIn } from '../scope';
import { groupTotalsOf, leadingTotals } from './live-and-imported';
import { netFile, ownTrails } from './net';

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
