/**
 * Turns a parsed word into the arguments that a program would get. An argument is a string, so that it can be read as
 * an option too. Two control characters mark what only the shell could fill in.
 */
import { expand } from 'brace-expansion';
import type { Word, WordPart } from 'unbash';

/** Stands for a part whose value we do not know, such as a command's output. */
export const UNKNOWN = '\u0000';
/** Stands on both sides of a wildcard, to tell it from a quoted `*`. */
export const WILDCARD = '\u0001';

/** Matching takes much longer with each further wildcard. */
export const MOST_WILDCARDS = 4;
const MOST_ALTERNATIVES = 100;

export type Variables = ReadonlyMap<string, string>;

export const isKnown = (argument: string): boolean => !argument.includes(UNKNOWN);
export const isLiteral = (argument: string): boolean => isKnown(argument) && !argument.includes(WILDCARD);

/** One argument, or one for each alternative of `{a,b}`. */
export function argumentsOf(word: Word, variables: Variables): string[] {
  let values = word.parts ? [''] : [word.value];
  for (const part of word.parts ?? []) {
    const alternatives = alternativesOf(part, variables);
    if (values.length * alternatives.length > MOST_ALTERNATIVES) return [UNKNOWN];
    values = values.flatMap((start) => alternatives.map((end) => start + end));
  }
  if (!word.text.startsWith('~')) return values;
  const home = /^~(\/|$)/.test(word.text) ? variables.get('HOME') : undefined;
  return values.map((value) => (home ?? UNKNOWN) + value.slice(1));
}

function alternativesOf(part: WordPart, variables: Variables): string[] {
  if (part.type === 'BraceExpansion')
    return /^[\w{},./-]+$/.test(part.text) ? expand(part.text, { max: MOST_ALTERNATIVES + 1 }) : [UNKNOWN];
  if (part.type === 'DoubleQuoted') return [part.parts.map((each) => valueOf(each, variables)).join('')];
  const value = valueOf(part, variables);
  const isVariable = part.type === 'SimpleExpansion' || part.type === 'ParameterExpansion';
  // Without quotes, bash splits a variable's value and expands its wildcards, and zsh does neither.
  const plain = value.split(WILDCARD).filter((_, index) => index % 2 === 0);
  return [isVariable && /[\s*?[]/.test(plain.join('')) ? UNKNOWN : value];
}

function valueOf(part: WordPart, variables: Variables): string {
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
      return part.value;
    case 'AnsiCQuoted':
      return isLiteral(part.value) ? part.value : UNKNOWN;
    case 'Glob':
      return /^[^$`'"\\]+$/.test(part.text) ? WILDCARD + part.text + WILDCARD : UNKNOWN;
    case 'SimpleExpansion':
      return variables.get(part.text.slice(1)) ?? UNKNOWN;
    case 'ParameterExpansion':
      return part.text === `\${${part.parameter}}` ? (variables.get(part.parameter) ?? UNKNOWN) : UNKNOWN;
    default:
      return UNKNOWN;
  }
}
