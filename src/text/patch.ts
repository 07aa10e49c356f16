/** Patches in git's format. A patch is bytes: each character here is one byte, as in `lines.ts`. */
import { hash } from 'node:crypto';
import { deflateSync } from 'node:zlib';
import {
  ABSENT,
  bytesOrEmpty,
  changedMode,
  type FileMode,
  type FileState,
  GIT_MODES,
  isLink,
  type Known,
} from '../model/file-state';
import { type Hunk, hunksBetween, isBinary, linesOf } from './lines';

/** The names are relative, with forward slashes. */
export interface FilePatch {
  from: string;
  to: string;
  before: Known<FileState>;
  after: Known<FileState>;
}

const CONTEXT_LINES = 3;

export const formatPatch = (patch: FilePatch): Buffer => Buffer.from(patchText(patch), 'latin1');

function patchText({ from, to, before, after }: FilePatch): string {
  if (before.kind === 'bytes' && after.kind === 'bytes' && isLink(before) !== isLink(after)) {
    return (
      patchText({ from, to: from, before, after: ABSENT }) +
      patchText({ from: to, to, before: ABSENT, after })
    );
  }
  const [old, now] = [bytesOrEmpty(before), bytesOrEmpty(after)];
  const header = extendedHeader({ from, to, before, after });
  if (old.equals(now) && header.length === 0) return '';
  const opening = [`diff --git ${quoted(`a/${from}`)} ${quoted(`b/${to}`)}`, ...header, ''].join('\n');
  if (old.equals(now)) return opening;
  if (isBinary(old) || isBinary(now)) {
    const index = `index ${blobId(before)}..${blobId(after)}\n`;
    return `${opening}${index}GIT binary patch\n${binaryLiteral(now)}${binaryLiteral(old)}`;
  }
  const label = (name: string, state: Known<FileState>): string =>
    state.kind === 'absent' ? '/dev/null' : quoted(name) + (name.includes(' ') ? '\t' : '');
  return `${opening}--- ${label(`a/${from}`, before)}\n+++ ${label(`b/${to}`, after)}\n${unifiedDiff(linesOf(old), linesOf(now))}`;
}

function extendedHeader({ from, to, before, after }: FilePatch): string[] {
  const modeOf = (mode: FileMode = 'file'): string => GIT_MODES[mode];
  if (before.kind === 'absent') return after.kind === 'absent' ? [] : [`new file mode ${modeOf(after.mode)}`];
  if (after.kind === 'absent') return [`deleted file mode ${modeOf(before.mode)}`];
  return [
    changedMode(before.mode, after.mode)
      ? [`old mode ${modeOf(before.mode)}`, `new mode ${modeOf(after.mode)}`]
      : [],
    from === to ? [] : [`rename from ${quoted(from)}`, `rename to ${quoted(to)}`],
  ].flat();
}

/** As git quotes a name: octal escapes for all but plain ASCII. */
function quoted(name: string): string {
  const bytes = Buffer.from(name).toString('latin1');
  const escaped = bytes.replace(
    /[^ !#-[\]-~]/g,
    (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`,
  );
  return escaped === bytes ? bytes : `"${escaped}"`;
}

function unifiedDiff(before: string[], after: string[]): string {
  const groups: [Hunk, ...Hunk[]][] = [];
  for (const hunk of hunksBetween(before, after)) {
    const group = groups.at(-1);
    if (group && hunk.start - (group.at(-1)?.end ?? 0) <= 2 * CONTEXT_LINES) group.push(hunk);
    else groups.push([hunk]);
  }
  return groups.map((group) => hunkGroupText(before, after, group)).join('');
}

function hunkGroupText(before: string[], after: string[], hunks: [Hunk, ...Hunk[]]): string {
  const marked = (mark: string, lines: string[]): string =>
    lines
      .map((line) => mark + (line.endsWith('\n') ? line : `${line}\n\\ No newline at end of file\n`))
      .join('');
  const [first] = hunks;
  const last = hunks.at(-1) ?? first;
  const lead = Math.min(CONTEXT_LINES, first.start);
  const tail = Math.min(CONTEXT_LINES, before.length - last.end);
  let [body, position] = ['', first.start - lead];
  for (const { start, end, newStart, newEnd } of hunks) {
    body += marked(' ', before.slice(position, start));
    body += marked('-', before.slice(start, end)) + marked('+', after.slice(newStart, newEnd));
    position = end;
  }
  body += marked(' ', before.slice(position, position + tail));
  const range = (start: number, end: number): string => `${start === end ? start : start + 1},${end - start}`;
  return `@@ -${range(first.start - lead, last.end + tail)} +${range(first.newStart - lead, last.newEnd + tail)} @@\n${body}`;
}

function blobId(state: Known<FileState>): string {
  if (state.kind === 'absent') return '0'.repeat(40);
  return hash('sha1', Buffer.concat([Buffer.from(`blob ${state.bytes.length}\0`), state.bytes]));
}

const BASE_85 = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~';
const BINARY_LINE_BYTES = 52;

/** Deflated, in lines of base 85 that each begin with a letter for their length. */
function binaryLiteral(bytes: Buffer): string {
  const packed = deflateSync(bytes);
  const lines = [`literal ${bytes.length}`];
  for (let start = 0; start < packed.length; start += BINARY_LINE_BYTES) {
    const lineBytes = packed.subarray(start, start + BINARY_LINE_BYTES);
    const padded = Buffer.concat([lineBytes], Math.ceil(lineBytes.length / 4) * 4);
    const letters = [BASE_85.charAt(9 + lineBytes.length)];
    for (let offset = 0; offset < padded.length; offset += 4) {
      const word = padded.readUInt32BE(offset);
      for (let power = 4; power >= 0; power--)
        letters.push(BASE_85.charAt(Math.floor(word / 85 ** power) % 85));
    }
    lines.push(letters.join(''));
  }
  return `${lines.join('\n')}\n\n`;
}
