import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = join(dirname(fileURLToPath(import.meta.url)), '..', '..');

/** Programs fetched for development, and what tests leave to look at. Git ignores it. */
export const cache = join(root, '.cache');

export const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));

export const manifest = readJson(join(root, 'package.json'));

export const vsix = join(root, `${manifest.name}-${manifest.version}.vsix`);
