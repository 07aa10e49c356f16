import type { Side } from '../../model/file-state';
import type { Receipt } from '../../model/receipt';

const stateOf = (side: Side): string | undefined =>
  side.kind === 'bytes' ? side.hash : side.kind === 'absent' ? '' : undefined;

/** Changes of one path with the same time are put in the order that their contents prove, if they prove one. */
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
  const afters = new Set(receipts.map(({ after }) => stateOf(after)));
  const byBefore = new Map(receipts.map((receipt) => [stateOf(receipt.before), receipt]));
  if (afters.has(undefined) || byBefore.has(undefined)) return [];
  const chain: Receipt[] = [];
  for (
    let next = receipts.find(({ before }) => !afters.has(stateOf(before)));
    next;
    next = byBefore.get(stateOf(next.after))
  ) {
    chain.push(next);
    byBefore.delete(stateOf(next.before));
  }
  return chain;
}
