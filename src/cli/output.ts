/** Results go to stdout, progress and errors to stderr. */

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

/** Every column but the last is padded to its widest cell. */
export function printTable(rows: readonly (readonly string[])[]): void {
  const cells = rows.map((row) => row.map(plain));
  const widths: number[] = [];
  for (const row of cells)
    row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)));
  for (const row of cells)
    print(
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    );
}

/** Like `plain`, but keeps line endings and tabs. */
export const plainLines = (text: string): string => text.replace(/[^\t\r\n]+|\r(?!\n)/g, plain);

/** Writes the exact bytes to a pipe or a file. On a terminal, control characters are escaped. */
export function printContents(bytes: Uint8Array): void {
  process.stdout.write(process.stdout.isTTY ? plainLines(Buffer.from(bytes).toString()) : bytes);
}
