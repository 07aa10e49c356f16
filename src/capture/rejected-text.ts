/**
 * Takes secrets out of a rejected message before it is kept. Such a message has no shape that can be relied on, so if it
 * may carry a secret file, only its outline stays: keys, ids, paths and types.
 */
import { absolutePath } from '../model/paths';
import { LONGEST_REJECTED } from '../protocol/limits';
import type { Rejection } from '../store/inbox-rejections';
import { KEY_START, maskCredentials } from '../text/credentials';
import { reportedPathTest } from './secrets';

const WITHHELD = '[withheld]';

/** The members whose values say what a message is about, and hold nothing of a file. */
const OUTLINE_KEYS = new Set(
  [
    'jsonrpc method protocolVersion id source type time parentEventId cwd',
    'path previousPath operation change kind mediaType selection ref name role',
  ].flatMap((keys) => keys.split(' ')),
);

/** A string, which may be cut off, or a run of other text between JSON's punctuation. */
const STRING_OR_BARE = /"(?:[^"\\]|\\[^]?)*"?|[^"{}[\],:\s][^"{}[\],\n]*/g;
const LITERAL = /^(?:true|false|null|-?[\d.e+-]{1,24})\s*$/;
const WORD = /[^\s"'`=,;{}[\]]+/g;
const PLAIN_NAME = /^[\w$./-]{0,40}$/;

/** `patterns` is undefined if the user's settings cannot be read. `namesSecret`: the message is about a secret file. */
export function withoutSecrets(
  rejection: Rejection,
  patterns: readonly string[] | undefined,
): Rejection & { namesSecret: boolean } {
  const start = rejection.text.slice(0, LONGEST_REJECTED);
  const namesSecret = KEY_START.test(start) || namesSecretFile(start, patterns ?? []);
  // In a message that is cut off, the file's name may be in the part that is missing.
  const isOutlined = namesSecret || !patterns || !isJson(start);
  const text = rewrite(start, isOutlined, namesSecret).slice(0, LONGEST_REJECTED);
  if (text === rejection.text) return { ...rejection, namesSecret };

  // A problem quotes the message, and may also suggest a word of the protocol.
  const mayBeQuoted = (quoted: string): boolean =>
    text.includes(quoted) || (PLAIN_NAME.test(quoted) && !rejection.text.includes(quoted));
  const problems = rejection.problems.map((problem) => ({
    ...problem,
    pointer: maskCredentials(problem.pointer),
    message: maskCredentials(
      problem.message.replace(/"((?:[^"\\]|\\.)*?)…?"/g, (quote, quoted: string) =>
        quoted.length <= 1 || mayBeQuoted(quoted) ? quote : `"${WITHHELD}"`,
      ),
    ),
  }));
  return { text, problems, namesSecret };
}

function namesSecretFile(text: string, patterns: readonly string[]): boolean {
  const isSecret = reportedPathTest(patterns, []);
  const pieces = (text.match(STRING_OR_BARE) ?? []).map(decoded);
  const words = pieces.flatMap((piece) => piece.match(WORD) ?? []);
  return [...new Set([...pieces, ...words])].some((name) => isSecret(absolutePath(name, null)));
}

function rewrite(text: string, isOutlined: boolean, namesSecret: boolean): string {
  const colon = /\s*:/y;
  let key = '';
  return text.replace(STRING_OR_BARE, (piece, offset: number) => {
    const owner = key;
    key = '';
    if (!piece.startsWith('"')) {
      // An assignment or a long word may be one line of a secret that was sent as it is.
      const isHarmless = LITERAL.test(piece) || (!namesSecret && !/=|\S{24}/.test(piece));
      return isHarmless ? piece : 'withheld';
    }
    const value = decoded(piece);
    colon.lastIndex = offset + piece.length;
    const isKey = colon.test(text) || text[offset - 1] === '{';
    if (isKey) key = value;
    const isInOutline = isKey ? PLAIN_NAME.test(value) : OUTLINE_KEYS.has(owner) && !value.includes('\n');
    const kept = isOutlined && !isInOutline ? WITHHELD : maskCredentials(value);
    return kept === value ? piece : JSON.stringify(kept);
  });
}

function decoded(piece: string): string {
  if (!piece.startsWith('"')) return piece;
  return isJson(piece) ? (JSON.parse(piece) as string) : piece.replace(/^"|"$/g, '');
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
