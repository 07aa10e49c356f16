import { isUtf8 } from 'node:buffer';
import { MAX_MESSAGE_BYTES } from './limits';

const NEWLINE = 0x0a;
/** A byte order mark and a carriage return do not count toward the limit. */
export const MAX_LINE_BYTES = MAX_MESSAGE_BYTES + 4;

export interface Line {
  number: number;
  /** Without its ending and byte order mark. Empty when the line is too large. */
  text: string;
  fault?: 'too-large' | 'not-utf8';
}

/** Splits bytes rather than text, so that one bad line says nothing about the next. */
export class LineSplitter {
  private readonly decoder = new TextDecoder();
  private number = 1;
  private pieces: Uint8Array[] = [];
  private size = 0;

  push(chunk: Uint8Array, onLine: (line: Line) => void): void {
    const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
    let start = 0;
    for (let end = bytes.indexOf(NEWLINE); end >= 0; end = bytes.indexOf(NEWLINE, start)) {
      this.hold(bytes.subarray(start, end), onLine);
      this.endLine(onLine);
      start = end + 1;
    }
    // A copy, because the caller may fill its buffer again.
    if (start < bytes.length) this.hold(Buffer.from(bytes.subarray(start)), onLine);
  }

  endLine(onLine: (line: Line) => void): void {
    const { pieces, size } = this;
    const number = this.number++;
    this.pieces = [];
    this.size = 0;
    if (size > MAX_LINE_BYTES) return;
    const bytes = pieces.length === 1 && pieces[0] ? pieces[0] : Buffer.concat(pieces.splice(0));
    const decoded = this.decoder.decode(bytes);
    const text = decoded.endsWith('\r') ? decoded.slice(0, -1) : decoded;
    onLine(isUtf8(bytes) ? { number, text } : { number, text, fault: 'not-utf8' });
  }

  private hold(piece: Uint8Array, onLine: (line: Line) => void): void {
    if (this.size > MAX_LINE_BYTES) return;
    this.size += piece.length;
    this.pieces.push(piece);
    if (this.size <= MAX_LINE_BYTES) return;
    this.pieces = [];
    onLine({ number: this.number, text: '', fault: 'too-large' });
  }
}
