import { isUtf8 } from 'node:buffer';
import { checkMessage, invalid, type Verdict } from './check-message';
import { outline } from './json-text';
import { indentOf, isValidAlone, OpenMessage } from './open-message';
import { TOO_LARGE } from './parse-strictly';
import { at } from './sentences';
import { type Line, LineSplitter } from './split-lines';

export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

export interface StreamMessage {
  /** The message's first line, counted from 1. */
  line: number;
  /** Its lines, joined by "\n". Empty when it was too large to hold. */
  text: string;
  verdict: Verdict;
}

export interface ReadOptions {
  /**
   * As over stdio: a cut-off line is refused without waiting for the next. Only a bracket that stands alone still
   * opens a pretty-printed message.
   */
  linesOnly?: boolean;
}

const NOT_UTF8 = at('', 'not-utf8', 'the message has bytes that are not UTF-8');
const UTF16 = at('', 'not-utf8', 'the text is UTF-16; save it as UTF-8');
/** UTF-16 read as UTF-8: its byte order mark, or a first character beside a zero byte. */
const UTF16_START = /^(\uFFFD\uFFFD(.?\0|$)|\0?[{[ ]\0)/;

/** A message takes far more memory than a short line does, so a chunk's size alone bounds nothing. */
const FULL_BATCH = 4096;
const SLICE_BYTES = 16 * 1024;

/** Yields the messages that each chunk completes, in several batches if they are many. */
export async function* readMessages(
  chunks: Chunks,
  options: ReadOptions = {},
): AsyncGenerator<StreamMessage[]> {
  const splitter = new LineSplitter();
  const assembler = new MessageAssembler(options);
  const onLine = (line: Line): void => assembler.read(line);
  for await (const chunk of chunks) {
    for (let start = 0; start < chunk.length; start += SLICE_BYTES) {
      splitter.push(chunk.subarray(start, start + SLICE_BYTES), onLine);
      if (assembler.messages.length >= FULL_BATCH) yield assembler.messages.splice(0);
    }
    if (assembler.messages.length > 0) yield assembler.messages.splice(0);
  }
  splitter.endLine(onLine);
  assembler.endOpenMessage();
  if (assembler.messages.length > 0) yield assembler.messages;
}

/** Bytes that have to be exactly one message, such as the body of a request. */
export function readOneMessage(bytes: Uint8Array): StreamMessage {
  const text = new TextDecoder().decode(bytes).replace(/\r?\n$/, '');
  if (UTF16_START.test(text)) return { line: 1, text: '', verdict: invalid('parse', [UTF16]) };
  return { line: 1, text, verdict: verdictOf(text, isUtf8(bytes)) };
}

class MessageAssembler {
  readonly messages: StreamMessage[] = [];
  private open: OpenMessage | undefined;
  private isInUtf16 = false;

  constructor(private readonly options: ReadOptions) {}

  read(line: Line): void {
    if (this.isInUtf16 && line.text.includes('\0')) return;
    this.isInUtf16 = UTF16_START.test(line.text);
    if (this.isInUtf16) {
      this.endOpenMessage();
      this.messages.push({ line: line.number, text: '', verdict: invalid('parse', [UTF16]) });
    } else if (
      this.open?.isContinuedBy(line.text) &&
      (line.fault !== 'too-large' || this.open.state === 'open')
    ) {
      this.continueMessage(this.open, line);
    } else {
      this.endOpenMessage();
      this.startMessage(line);
    }
  }

  /** The open message gets no more lines. If it was cut off where a value belongs, its last line may be a whole message. */
  endOpenMessage(): void {
    const { open } = this;
    this.open = undefined;
    if (!open || open.state === 'reported') return;
    const text = open.take().trimEnd();
    const lastBreak = text.lastIndexOf('\n');
    const last = text.slice(lastBreak + 1);
    if (lastBreak < 0 || !open.isUtf8 || !isValidAlone(last))
      return void this.report(open.line, text, open.isUtf8);
    this.report(open.line, text.slice(0, lastBreak).trimEnd(), true);
    this.report(open.line + text.split('\n').length - 1, last, true);
  }

  private startMessage(line: Line): void {
    const { number, text, fault } = line;
    if (fault === 'too-large') this.reportTooLarge(number);
    if (indentOf(text) < 0) return;
    const verdict = verdictOf(text, fault !== 'not-utf8');
    const mayOpen = !this.options.linesOnly || text.trim().length === 1;
    if (mayOpen && mayContinue(text, verdict)) this.open = new OpenMessage(line);
    else this.messages.push({ line: number, text, verdict });
  }

  private continueMessage(open: OpenMessage, line: Line): void {
    open.add(line);
    if (open.state === 'too-large') {
      open.take();
      this.reportTooLarge(open.line);
    } else if (open.state === 'closed') {
      // After a stray bracket or quote, the rest of the message is still to come.
      if (!failsToParse(this.report(open.line, open.take(), open.isUtf8))) this.open = undefined;
    }
  }

  private report(line: number, text: string, isUtf8: boolean): Verdict {
    const verdict = verdictOf(text, isUtf8);
    this.messages.push({ line, text, verdict });
    return verdict;
  }

  private reportTooLarge(line: number): void {
    this.messages.push({ line, text: '', verdict: invalid('parse', [TOO_LARGE]) });
  }
}

function verdictOf(text: string, isUtf8: boolean): Verdict {
  // A line that ends within a character was cut off, and the check says so.
  return isUtf8 || /^\s*\{.*\uFFFD$/s.test(text) ? checkMessage(text) : invalid('parse', [NOT_UTF8]);
}

function failsToParse(verdict: Verdict): boolean {
  return verdict.kind === 'invalid' && verdict.failure === 'parse';
}

function mayContinue(text: string, verdict: Verdict): boolean {
  if (verdict.kind !== 'invalid' || verdict.failure !== 'parse' || verdict.problems.includes(TOO_LARGE))
    return false;
  const { open, endsInString } = outline(text);
  return open > 0 && !endsInString && /^\s*[{[]/.test(text);
}
