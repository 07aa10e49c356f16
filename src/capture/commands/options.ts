import { parseArgs } from 'node:util';

export interface Options {
  operands: string[];
  has(...names: string[]): boolean;
  valuesOf(...names: string[]): string[];
}

/** Splits a program's arguments. `withValue` lists its options that take a value, short and long, without dashes. */
export function optionsOf(args: readonly string[], withValue = ''): Options {
  const options = Object.fromEntries(withValue.split(' ').map((name) => [name, { type: 'string' as const }]));
  const { tokens, positionals } = parseArgs({ args: [...args], options, strict: false, tokens: true });
  const given = tokens.filter((token) => token.kind === 'option');
  return {
    operands: positionals,
    has: (...names) => given.some(({ name }) => names.includes(name)),
    valuesOf: (...names) => given.flatMap(({ name, value }) => (names.includes(name) ? (value ?? []) : [])),
  };
}
