/** Results go to stdout, progress and errors to stderr. */
import * as util from 'node:util';

/** Text, with a colour or weight that shows only on a terminal. */
export type Cell = string | { text: string; style: 'bold' | 'dim' | 'green' | 'red' | 'yellow' };

/** Escapes control characters. Titles, paths and commands are other people's text, and must not steer the terminal. */
export function plain(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, escaped);
}

const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

export function print(line: string): void {
  process.stdout.write(`${plain(line)}\n`);
}

export function warn(line: string): void {
  process.stderr.write(`${plain(line)}\n`);
}

/** Waits until the reader has caught up, so that output about an endless stream does not pile up in memory. */
export async function waitForDrain(output: NodeJS.WriteStream): Promise<void> {
  if (output.writableNeedDrain) await new Promise((resolve) => output.once('drain', resolve));
}

export function printJson(value: unknown): void {
  // JSON.stringify escapes only the C0 control characters, so the others are escaped here.
  process.stdout.write(`${plainLines(JSON.stringify(value, null, 2))}\n`);
}

const textOf = (cell: Cell): string => plain(typeof cell === 'string' ? cell : cell.text);

const styled = (cell: Cell): string =>
  typeof cell === 'string' || cell.text === '' || !process.stdout.isTTY
    ? textOf(cell)
    : util.styleText(cell.style, textOf(cell), { stream: process.stdout });

export function printStyled(cells: readonly Cell[]): void {
  process.stdout.write(`${cells.map(styled).join('').trimEnd()}\n`);
}

/** Every column but the last is padded to its widest cell. */
export function printTable(rows: readonly (readonly Cell[])[]): void {
  const widths: number[] = [];
  for (const row of rows)
    row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, textOf(cell).length)));
  for (const row of rows)
    printStyled(
      row.flatMap((cell, column) => [cell, ' '.repeat((widths[column] ?? 0) - textOf(cell).length + 2)]),
    );
}

/** One line of the text, cut so that `taken` more characters fit beside it in the terminal's window. */
export function fitted(text: string, taken: number): string {
  const line = text.replace(/\s+/g, ' ').trim();
  const room = process.stdout.isTTY ? Math.max(process.stdout.columns - taken, 20) : Infinity;
  return line.length > room ? `${line.slice(0, room - 1).toWellFormed()}…` : line;
}

/** Like `plain`, but keeps line endings and tabs. */
export const plainLines = (text: string): string => text.replace(/[^\t\r\n]+|\r(?!\n)/g, plain);

/** Writes the exact bytes to a pipe or a file. On a terminal, control characters are escaped. */
export function printContents(bytes: Uint8Array): void {
  process.stdout.write(process.stdout.isTTY ? plainLines(Buffer.from(bytes).toString()) : bytes);
}
