import { type Fate, FATES, type FateTotals, type FileFate } from '../../model/fate';

const distinct = <Item extends { id: string }>(items: Item[]): Item[] => [
  ...new Map(items.map((item) => [item.id, item])).values(),
];

export function fateTotalsOf(files: readonly FileFate[]): FateTotals {
  const waiting = files.filter((file) => file.waiting);
  const sum = (name: 'added' | 'removed'): number =>
    waiting.reduce((total, { pending }) => total + (pending?.unreviewed[name] ?? 0), 0);
  const counts = FATES.map((fate) => [fate, files.filter((file) => file.fate === fate).length]);
  return {
    fates: Object.fromEntries(counts) as Record<Fate, number>,
    waiting: { files: waiting.length, added: sum('added'), removed: sum('removed') },
    commits: [...new Set(files.flatMap(({ commits }) => commits))],
    erasing: files.filter(({ erased }) => erased).length,
    collisions: files.flatMap(({ collidesWith, pending }) =>
      collidesWith.map((other) => ({ path: pending?.path ?? '', other })),
    ),
    overwrittenBy: distinct(files.flatMap(({ overwrittenBy }) => overwrittenBy ?? [])),
  };
}
