/** The result of an import, in one sentence. This module does not load the ledger. */
import type { HistoryImport } from '../../history/import-transcript';
import { counted } from '../../text/quantities';
import type { Tally } from '../import-stream';

export function describeTally({ recorded, repeated, dropped, ignored, invalid }: Tally): string {
  return sentence(`Recorded ${counted(recorded, 'event')}`, {
    'already recorded': repeated,
    'of deleted sessions': dropped,
    'without an event': ignored,
    invalid,
  });
}

export function describeHistory(results: readonly HistoryImport[]): string {
  const total = (name: 'sessions' | 'changes' | 'problemCount'): number =>
    results.reduce((sum, result) => sum + result[name], 0);
  const countWithOutcome = (outcome: HistoryImport['outcome']): number =>
    results.filter((result) => result.outcome === outcome).length;
  return sentence(
    `Imported ${counted(total('sessions'), 'session')} with ${counted(total('changes'), 'change')}`,
    {
      'already recorded': countWithOutcome('known'),
      deleted: countWithOutcome('deleted'),
      'without a turn': countWithOutcome('empty'),
      [total('problemCount') === 1 ? 'line left out' : 'lines left out']: total('problemCount'),
    },
  );
}

function sentence(opening: string, others: Record<string, number>): string {
  const clauses = Object.entries(others).flatMap(([what, count]) => (count > 0 ? `${count} ${what}` : []));
  return `${[opening, ...clauses].join(', ')}.`;
}
