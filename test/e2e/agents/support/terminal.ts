// Runs a program in a real terminal, through a tmux server of the sandbox's own.

import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { Sandbox } from '../../../support/sandbox';

/**
 * Gives `use` a function that reads the screen, and one that presses keys by tmux's names for them. The terminal is
 * closed afterwards, and a failure shows the screen.
 */
export async function inTerminal(
  box: Sandbox,
  command: string[],
  use: (screen: () => string, press: (...keys: string[]) => void) => Promise<void>,
) {
  const tmux = (...args: string[]) =>
    execFileSync('tmux', ['-u', '-f', '/dev/null', '-S', join(box.dir, 'tmux'), ...args], {
      env: box.env,
      cwd: box.home,
      encoding: 'utf8',
    });
  const screen = () => tmux('capture-pane', '-p');
  tmux(
    'start-server',
    ';',
    'set',
    '-g',
    'remain-on-exit',
    'on',
    ';',
    'new',
    '-d',
    '-x120',
    '-y50',
    ...command,
  );
  try {
    await use(screen, (...keys) => void tmux('send-keys', ...keys));
  } catch (error) {
    throw new Error(`The terminal shows:\n${screen()}`, { cause: error });
  } finally {
    tmux('kill-server');
  }
}
