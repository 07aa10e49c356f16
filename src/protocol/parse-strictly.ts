import { countMembers, findRepeatedKey, findSyntaxFault, outline, type SyntaxFault } from './json-text';
import { MAX_DEPTH, MAX_MESSAGE_BYTES } from './limits';
import type { Finding } from './problem';
import { at, atKey, quote } from './sentences';

export const TOO_LARGE = at(
  '',
  'too-large',
  `the message is larger than the limit of ${MAX_MESSAGE_BYTES / 2 ** 20} MiB`,
);
const TOO_DEEP = at('', 'too-deep', `the message is nested deeper than the limit of ${MAX_DEPTH} levels`);
const CUT_OFF = at('', 'cut-off', 'the message is cut off before its end');

const FAULTS: Partial<Record<SyntaxFault['code'], string>> = {
  PropertyNameExpected: 'expected a key in double quotes',
  ValueExpected: 'expected a value',
  ColonExpected: 'expected a colon',
  CommaExpected: 'expected a comma',
  CloseBraceExpected: 'expected "}"',
  CloseBracketExpected: 'expected "]"',
  EndOfFileExpected: 'expected the next message on a line of its own',
  InvalidCommentToken: 'comments are not allowed',
  UnexpectedEndOfString: 'a string is not closed on its line',
  InvalidUnicode: 'a string has an invalid escape',
  InvalidEscapeCharacter: 'a string has an invalid escape',
  InvalidCharacter: 'a string has an unescaped control character',
};

export type Parsed = { kind: 'parsed'; value: unknown } | { kind: 'refused'; problem: Finding };

/** Rule 1 and the limits, which are checked before the text is parsed. */
export function parseStrictly(text: string): Parsed {
  // A UTF-16 unit is at most three bytes of UTF-8, so short texts need no counting.
  if (text.length * 3 > MAX_MESSAGE_BYTES && Buffer.byteLength(text) > MAX_MESSAGE_BYTES) {
    return { kind: 'refused', problem: TOO_LARGE };
  }
  const { members, deepest, open } = outline(text);
  if (deepest > MAX_DEPTH) return { kind: 'refused', problem: TOO_DEEP };

  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return { kind: 'refused', problem: syntaxProblem(text, open > 0) };
  }
  const repeated = countMembers(value) === members ? undefined : findRepeatedKey(text);
  if (!repeated) return { kind: 'parsed', value };
  const { object, key } = repeated;
  return { kind: 'refused', problem: atKey(object, key, 'repeated-key', `key ${quote(key)} appears twice`) };
}

function syntaxProblem(text: string, isOpen: boolean): Finding {
  const fault = findSyntaxFault(text);
  if (!fault) return at('', 'invalid-json', 'not valid JSON');
  const rest = text.slice(fault.offset).trimEnd();
  if (isOpen && rest.length <= fault.length && !/^[\]}]/.test(rest)) return CUT_OFF;
  const token = rest === '' ? 'the end' : quote(rest.slice(0, fault.length));
  const cause = FAULTS[fault.code];
  return at(
    '',
    'invalid-json',
    cause ? `not valid JSON at ${token}: ${cause}` : `not valid JSON: unexpected ${token}`,
  );
}
