// Refuses an import that leads back to the importing file. An import of types counts too.

import { readFileSync, statSync } from 'node:fs';
import { importRule, importsIn, nameInSource } from './imports.mjs';

/** By file. An editor keeps ESLint running, so an entry counts only while its file is unchanged. */
const cache = new Map();

function targetsOf(file) {
  const modified = statSync(file, { throwIfNoEntry: false })?.mtimeMs;
  if (modified === undefined) return [];
  if (cache.get(file)?.modified !== modified) {
    const targets = importsIn(file, readFileSync(file, 'utf8')).map(({ target }) => target);
    cache.set(file, { modified, targets });
  }
  return cache.get(file).targets;
}

/** The shortest chain of imports from `start` to `goal`, if there is one. */
function chainBetween(start, goal) {
  const chains = new Map([[start, [start]]]);
  for (const [file, chain] of chains) {
    if (file === goal) return chain;
    for (const target of targetsOf(file)) if (!chains.has(target)) chains.set(target, [...chain, target]);
  }
  return undefined;
}

export const noCircles = importRule(({ file, target }) => {
  const chain = chainBetween(target, file);
  return chain && `This import closes a circle: ${[file, ...chain].map(nameInSource).join(' → ')}.`;
});
