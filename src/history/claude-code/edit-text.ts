/**
 * A transcript holds files as Claude Code's tools see them: decoded, and with CRLF turned into LF.
 * Bytes can be had from that text only where the file's encoding and line endings are known.
 */
import { isUtf8 } from 'node:buffer';
import { type Fields, listOf, textOf, withLf } from '../../agents/kit/payload';

export const BOM = '\uFEFF';

export interface TextFile {
  bytes: Buffer;
  /** The text as Claude Code's tools see it, with its byte order mark if it has one. */
  text: string;
  encoding: 'utf8' | 'utf16le';
  endings: 'lf' | 'crlf' | 'mixed';
}

export function textFileOf(bytes: Buffer): TextFile | undefined {
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf16le' : 'utf8';
  if (encoding === 'utf8' && !isUtf8(bytes)) return undefined;
  const raw = bytes.toString(encoding);
  const text = withLf(raw);
  const endings = raw === text ? 'lf' : /(?<!\r)\n/.test(raw) ? 'mixed' : 'crlf';
  return { bytes, text, encoding, endings };
}

/** The file behind a text that only one sequence of bytes can give. Undefined for any other text. */
export const unambiguousFile = (text: string): TextFile | undefined =>
  text.includes('\n') || text.startsWith(BOM) ? undefined : textFileOf(Buffer.from(text));

/** The bytes of `text` in the file's encoding and line endings. Undefined for mixed endings, where we cannot know them. */
export function savedLike({ encoding, endings }: TextFile, text: string): Buffer | undefined {
  if (endings === 'mixed' || text.includes('\r\n')) return undefined;
  return Buffer.from(endings === 'crlf' ? text.replaceAll('\n', '\r\n') : text, encoding);
}

/**
 * Replays an Edit. The tool also adapts quotation marks and may take a line ending with a deleted text,
 * so the result has to fit the recorded patch. Without a patch, only a plain replacement is certain.
 */
export function editedText(before: string, input: Fields, result: Fields): string | undefined {
  const from = textOf(result.oldString ?? input.old_string);
  const to = result.newString ?? input.new_string;
  if (from === undefined || typeof to !== 'string') return undefined;
  const everywhere = (result.replaceAll ?? input.replace_all) === true;
  const replacing = (text: string): string[] => {
    const pieces = before.split(text);
    return pieces.length === 2 || (everywhere && pieces.length > 2) ? [pieces.join(to)] : [];
  };
  const hunks = listOf(result.structuredPatch);
  if (hunks.length === 0) return to === '' ? undefined : replacing(from)[0];
  return [...replacing(from), ...(to === '' ? replacing(`${from}\n`) : [])].find((after) =>
    fitsPatch(before, after, hunks),
  );
}

/** The patch shows a leading tab as two spaces, so it can confirm a text but not produce one. */
function fitsPatch(before: string, after: string, hunks: Fields[]): boolean {
  const old = linesOf(before);
  const patched: string[][] = [];
  let next = 0;
  for (const hunk of hunks) {
    const lines = Array.isArray(hunk.lines) ? hunk.lines.map(String) : [];
    const side = (mark: string): string[] =>
      lines.filter((line) => line.startsWith(' ') || line.startsWith(mark)).map((line) => line.slice(1));
    const [start, removed] = [Math.max(Number(hunk.oldStart) - 1, 0), side('-')];
    if (removed.some((line, index) => line !== old[start + index])) return false;
    patched.push(old.slice(next, start), side('+'));
    next = start + removed.length;
  }
  return [...patched, old.slice(next)].flat().join('\n') === linesOf(after).join('\n');
}

function linesOf(text: string): string[] {
  const lines = text.replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length)).split('\n');
  return lines.at(-1) === '' ? lines.slice(0, -1) : lines;
}
