/** The shell parser is a bundle of its own beside the hook. Inside the hook, its size would slow down every edit. */
import { join } from 'node:path';
import { codeOf } from '../../model/refusal';
import type { readCommand } from './read-command';

/** Like its other libraries, the hook can do without this one. A command's words then prove nothing. */
export function loadCommandReader(): typeof readCommand | undefined {
  try {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- A computed path keeps it out of this bundle.
    return (require(join(__dirname, 'read-command')) as typeof import('./read-command')).readCommand;
  } catch (error) {
    if (codeOf(error) === 'MODULE_NOT_FOUND') return undefined;
    throw error;
  }
}
