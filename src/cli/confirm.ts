import { createInterface } from 'node:readline/promises';
import { Refusal } from '../model/refusal';
import { plain } from './output';

/** Returns only on a yes. Without a terminal there is nobody to ask, and `--yes` has to say it. */
export async function confirm(question: string): Promise<void> {
  if (!process.stdin.isTTY) throw new Refusal('Nothing was changed. Add --yes to go ahead.');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${plain(question)} [y/N] `).catch(() => '');
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new Refusal('Nothing was changed.');
}
