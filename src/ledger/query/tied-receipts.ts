import type { Side } from '../../model/file-state';
import type { Receipt } from '../../model/receipt';

const contentKeyOf = (side: Side): string | undefined =>
  side.kind === 'bytes' ? side.hash : side.kind === 'absent' ? '' : undefined;

/** Reorders, in place, one path's receipts that have the same time, if their sides chain up in one order. */
export function withTiesInOrder(receipts: Receipt[]): Receipt[] {
  const isTied = (receipt: Receipt, index: number): boolean =>
    receipt.time === receipts[index - 1]?.time || receipt.time === receipts[index + 1]?.time;
  const tied = receipts.flatMap((receipt, index) => (isTied(receipt, index) ? { receipt, index } : []));
  for (const group of Map.groupBy(tied, ({ receipt }) => receipt.time + receipt.path).values()) {
    const chain = group.length > 1 ? chainOf(group.map(({ receipt }) => receipt)) : [];
    if (chain.length === group.length)
      group.forEach(({ receipt, index }, at) => (receipts[index] = chain[at] ?? receipt));
  }
  return receipts;
}

function chainOf(receipts: Receipt[]): Receipt[] {
  const afters = new Set(receipts.map(({ after }) => contentKeyOf(after)));
  const byBefore = new Map(receipts.map((receipt) => [contentKeyOf(receipt.before), receipt]));
  if (afters.has(undefined) || byBefore.has(undefined)) return [];
  const chain: Receipt[] = [];
  for (
    let next = receipts.find(({ before }) => !afters.has(contentKeyOf(before)));
    next;
    next = byBefore.get(contentKeyOf(next.after))
  ) {
    chain.push(next);
    byBefore.delete(contentKeyOf(next.before));
  }
  return chain;
}
