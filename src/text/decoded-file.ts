/** A file's bytes as an agent's edit tool reads them. */
import { plain } from './replacements';

export interface DecodedFile {
  bytes: Buffer;
  encoding: 'utf8' | 'utf16le';
  hasBom: boolean;
  /** With its own line endings. Invalid UTF-8 has become U+FFFD. */
  raw: string;
  /** As `plain` gives it. */
  text: string;
}

export function decode(bytes: Buffer): DecodedFile {
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf16le' : 'utf8';
  const raw = bytes.toString(encoding);
  return { bytes, encoding, hasBom: raw.startsWith('\uFEFF'), raw, text: plain(raw) };
}

export function lineEndingOf({ raw }: DecodedFile): '\n' | '\r\n' | 'mixed' | 'none' {
  const [hasCrlf, hasLf] = [raw.includes('\r\n'), /(?<!\r)\n/.test(raw)];
  if (hasCrlf) return hasLf ? 'mixed' : '\r\n';
  return hasLf ? '\n' : 'none';
}

/** Whether one file has LF on every line and the other CRLF. */
export function isConverted(a: DecodedFile, b: DecodedFile): boolean {
  if (a.raw.includes('\r\n') === b.raw.includes('\r\n')) return false;
  return [a, b].map(lineEndingOf).every((ending) => ending === '\n' || ending === '\r\n');
}
