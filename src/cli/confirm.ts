import { createInterface } from 'node:readline/promises';
import { Refusal } from '../model/refusal';
import { plain } from './output';

export const canAsk = (): boolean => process.stdin.isTTY;

/**
 * Asks the user, and returns the answer if it is yes or one of `otherAnswers`. An answer's first letter is enough.
 * It throws for any other answer. Without a terminal it always throws, and points to `--yes`.
 */
export async function confirm(question: string, otherAnswers: readonly string[] = []): Promise<string> {
  if (!canAsk()) throw new Refusal('Nothing was changed. Add --yes to go ahead.');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const choices = ['y', 'N', ...otherAnswers].join('/');
  const typed = await terminal.question(`${plain(question)} [${choices}] `).catch(() => '');
  terminal.close();
  const answer = ['yes', ...otherAnswers].find((each) =>
    [each, each[0]].includes(typed.trim().toLowerCase()),
  );
  if (answer === undefined) throw new Refusal('Nothing was changed.');
  return answer;
}
