import { join } from 'node:path';

export const repository = join(__dirname, '..', '..');

/** A file that `npm run build` writes. */
export const built = (name: string) => join(repository, 'dist', name);
