/** A transcript is JSON Lines, which Claude Code may still be appending to. */
import { createReadStream } from 'node:fs';
import { type Fields, fieldsOf, textOf } from '../../agents/kit/payload';
import { messageOf } from '../../model/refusal';
import { type Line, LineSplitter } from '../../protocol/split-lines';

export interface TranscriptFile {
  path: string;
  /** What is appended after the first `size` bytes is left for another import. */
  size: number;
}

/** A fault never quotes its line, which may hold a secret. `line` is null for a fault of the whole file. */
export type Entry =
  { kind: 'row'; line: number; row: Fields } | { kind: 'fault'; line: number | null; message: string };

const FAULTS = {
  'too-large': 'the line is over the size limit of a message',
  'not-utf8': 'the line is not UTF-8',
};

export async function* readRows({ path, size }: TranscriptFile): AsyncGenerator<Entry> {
  if (size === 0) return;
  const splitter = new LineSplitter();
  const lines: Line[] = [];
  try {
    for await (const chunk of createReadStream(path, { end: size - 1 })) {
      splitter.push(chunk as Buffer, (line) => lines.push(line));
      for (const line of lines.splice(0)) yield* entryOf(line, 'the line is not one whole JSON object');
    }
  } catch (error) {
    yield { kind: 'fault', line: null, message: `it cannot be read: ${messageOf(error)}` };
    return;
  }
  splitter.endLine((line) => lines.push(line));
  for (const line of lines) yield* entryOf(line, 'the last line is cut off');
}

function entryOf({ number: line, text, fault }: Line, ifBroken: string): Entry[] {
  if (fault) return [{ kind: 'fault', line, message: FAULTS[fault] }];
  if (text.trim() === '') return [];
  const row = parseObject(text);
  return [row ? { kind: 'row', line, row } : { kind: 'fault', line, message: ifBroken }];
}

function parseObject(text: string): Fields | undefined {
  try {
    return text.trimStart().startsWith('{') ? fieldsOf(JSON.parse(text)) : undefined;
  } catch {
    return undefined;
  }
}

/** In milliseconds since 1970. */
export function timeOf(value: unknown): number | undefined {
  const time = Date.parse(textOf(value) ?? '');
  return Number.isNaN(time) ? undefined : time;
}

export const isMessage = (row: Fields): boolean => row.type === 'user' || row.type === 'assistant';
