import { hash } from 'node:crypto';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { runCli } from '../support/cli';
import { sandbox, type Sandbox } from '../support/sandbox';

export const RELEASED = join(__dirname, 'data');

export function copyOf(folder: string): Sandbox {
  const box = sandbox();
  cpSync(join(folder, 'store'), box.store.root, { recursive: true });
  return box;
}

/** What a command says of the store alone: neither its wording nor what depends on the disk. */
export function answerTo(box: Sandbox, args: string[]) {
  const { code, stdout, bytes } = runCli(box, args);
  if (args.includes('--json'))
    return { code, json: JSON.parse(stdout, (key, value) => (key === 'since' ? undefined : value)) };
  if (args[0] === 'show') return { code, bytes: bytes.length, sha256: hash('sha256', bytes) };
  return { code, words: stdout.split(/\s+/).filter(Boolean) };
}
