import { createInterface } from 'node:readline/promises';
import { Refusal } from '../model/refusal';
import { plain } from './output';

/** Asks the user, and throws unless the answer is yes. Without a terminal it always throws, and points to `--yes`. */
export async function confirm(question: string): Promise<void> {
  if (!process.stdin.isTTY) throw new Refusal('Nothing was changed. Add --yes to go ahead.');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${plain(question)} [y/N] `).catch(() => '');
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new Refusal('Nothing was changed.');
}
