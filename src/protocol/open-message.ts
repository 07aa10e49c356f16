import { checkMessage } from './check-message';
import { outline } from './json-text';
import { MAX_MESSAGE_BYTES } from './limits';
import type { Line } from './split-lines';

/** Lines are joined in groups, because millions of short ones would cost many times their text. */
const LINES_PER_GROUP = 4096;

export function indentOf(text: string): number {
  return text.search(/[^ \t\r]/);
}

export function isValidAlone(text: string): boolean {
  const trimmed = text.trim();
  return trimmed.startsWith('{') && trimmed.endsWith('}') && checkMessage(text).kind !== 'invalid';
}

/** A message whose first line left a bracket open: pretty-printed, or cut off. The lines after it tell which. */
export class OpenMessage {
  readonly line: number;
  isUtf8 = true;
  /** Once it has been reported, its remaining lines are only skipped. */
  private isReported = false;
  private readonly indent: number;
  private readonly isArray: boolean;
  /** Until a second line, this is known only of a bracket that stands alone. */
  private isMultiline: boolean;
  private isIndented = false;
  private expectsValue = false;
  private open = 0;
  private bytes = -1;
  private groups: string[] = [];
  private lines: string[] = [];

  constructor(first: Line) {
    this.line = first.number;
    this.indent = indentOf(first.text);
    this.isArray = first.text[this.indent] === '[';
    this.isMultiline = first.text.trim().length === 1;
    this.add(first);
  }

  get state(): 'open' | 'closed' | 'too-large' | 'reported' {
    if (this.isReported) return 'reported';
    if (this.bytes > MAX_MESSAGE_BYTES) return 'too-large';
    return this.open > 0 ? 'open' : 'closed';
  }

  isContinuedBy(text: string): boolean {
    const indent = indentOf(text);
    if (indent < 0) return true;
    const isDeeper = indent > this.indent;
    const isOutside = this.isReported && this.open <= 0 && !isDeeper;
    if (/[\]},"]/.test(text.charAt(indent))) return !isOutside || /[\]}]/.test(text.charAt(indent));
    if (isOutside) return false;
    // An array is refused whole, also its last item, which looks like a line of a stream.
    if (this.isArray && this.expectsValue) return true;
    if (isDeeper) return (this.expectsValue && !this.isReported) || !isValidAlone(text);
    // Here the next message would start, unless this one is laid out with no indentation at all.
    return this.isMultiline && !this.isIndented && this.expectsValue && !isValidAlone(text);
  }

  add({ number, text, fault }: Line): void {
    const indent = indentOf(text);
    if (indent >= 0) {
      this.open += outline(text).open;
      this.expectsValue = ':[,'.includes(text.trimEnd().slice(-1));
      this.isIndented ||= indent > this.indent;
      this.isMultiline ||= number > this.line;
    }
    if (this.isReported) return;
    this.isUtf8 &&= fault !== 'not-utf8';
    this.bytes += fault === 'too-large' ? Infinity : Buffer.byteLength(text) + 1;
    if (this.lines.length === LINES_PER_GROUP) this.groups.push(this.lines.splice(0).join('\n'));
    this.lines.push(text);
  }

  /** Hands over the text for reporting, and keeps none of it. */
  take(): string {
    const text = this.state === 'too-large' ? '' : [...this.groups, ...this.lines].join('\n');
    this.groups = [];
    this.lines = [];
    this.isReported = true;
    return text;
  }
}
