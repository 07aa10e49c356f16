import type { Git } from './git';

/** For each name, the values of these git attributes, in their order. */
export function readAttributes(
  git: Git,
  names: readonly string[],
  attributes: readonly string[],
): string[][] {
  if (names.length === 0) return [];
  const input = names.map((name) => `${name}\0`).join('');
  // Each answer is three records: the name, the attribute and its value.
  const answers = git.records(['check-attr', '-z', '--stdin', ...attributes], { input });
  return names.map((_, index) =>
    attributes.map((_, at) => answers[(index * attributes.length + at) * 3 + 2] ?? 'unspecified'),
  );
}

export const isSet = (value: string | undefined): boolean => value !== 'unspecified' && value !== 'unset';
