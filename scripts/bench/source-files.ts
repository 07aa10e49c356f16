// Realistic source text: stretches of the TypeScript compiler, which the project has installed anyway.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const CORPUS = readFileSync(require.resolve('typescript'), 'latin1').split('\n');

/** About `bytes` of whole lines. Each seed gives a text of its own. */
export function sourceText(seed: number, bytes: number) {
  let text = `// module ${seed}\n`;
  for (let line = (seed * 7919) % CORPUS.length; text.length < bytes; line++) {
    text += `${CORPUS[line % CORPUS.length].slice(0, 160)}\n`;
  }
  return text;
}

export const sourcePath = (index: number) =>
  join(`package${Math.floor(index / 1000)}`, `part${Math.floor(index / 25) % 40}`, `file${index}.ts`);

/** Files of 0.5 to 4.5 KB, 25 to a folder. */
export function writeSourceTree(folder: string, files: number) {
  for (let index = 0; index < files; index++) {
    const path = join(folder, sourcePath(index));
    if (index % 25 === 0) mkdirSync(join(path, '..'), { recursive: true });
    writeFileSync(path, sourceText(index, 500 + ((index * 613) % 4000)));
  }
}
