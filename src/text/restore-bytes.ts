/** Gives a text from an agent's account the bytes that the account has lost. */
import { type DecodedFile, isConverted, lineEndingOf } from './decoded-file';
import { BOM, bytesOf, hunksBetween, linesOf } from './lines';
import { linesIn } from './locate-edit';

export interface Restored {
  bytes: Buffer;
  /** The ending of some line is not shown by any of the files. */
  isGuess: boolean;
}

/**
 * Each line of `text` takes its bytes from the first of `sources` that has it. Any other line ends as that file's lines
 * do. Undefined if such a line has lost bytes that were not UTF-8. `hasBom` is for an account that shows one.
 */
export function restoreBytes(text: string, sources: DecodedFile[], hasBom = false): Restored | undefined {
  const [first] = sources;
  const wanted = linesIn(text);
  const found = sources
    .filter((source) => !first || !isConverted(first, source))
    .map((source) => sharedLines(wanted, source));
  const usual = sources.map(lineEndingOf).find((ending) => ending !== 'none');

  const lines: string[] = [];
  let isGuess = false;
  for (const [index, line] of wanted.entries()) {
    const known = found.find((shared) => shared.has(index))?.get(index);
    if (known === undefined && line.includes('\uFFFD')) return undefined;
    if (known === undefined && line.endsWith('\n')) isGuess ||= usual === undefined || usual === 'mixed';
    const isCrlf = usual === 'mixed' ? lines.at(-1)?.endsWith('\r\n') : usual === '\r\n';
    lines.push(known ?? Buffer.from(isCrlf ? line.replace(/\n$/, '\r\n') : line).toString('latin1'));
  }
  const bytes = bytesOf(hasBom || first?.hasBom ? [BOM, ...lines] : lines);
  return { bytes: first?.encoding === 'utf16le' ? Buffer.from(bytes.toString(), 'utf16le') : bytes, isGuess };
}

/** The source's bytes, as Latin-1 text, for each of the `wanted` lines that it has. UTF-16 is given as UTF-8. */
function sharedLines(
  wanted: string[],
  { bytes, encoding, hasBom, raw, text }: DecodedFile,
): Map<number, string> {
  const lines = linesOf((encoding === 'utf8' ? bytes : Buffer.from(raw)).subarray(hasBom ? BOM.length : 0));
  const shared = new Map<number, string>();
  const end = { start: wanted.length, end: wanted.length, newEnd: lines.length };
  let [index, sourceIndex] = [0, 0];
  for (const hunk of [...hunksBetween(wanted, linesIn(text)), end]) {
    while (index < hunk.start) shared.set(index++, lines[sourceIndex++] ?? '');
    [index, sourceIndex] = [hunk.end, hunk.newEnd];
  }
  return shared;
}
