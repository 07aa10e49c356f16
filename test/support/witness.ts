import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/**
 * Puts a program into the folder that writes down its arguments, its folder and the file that its prompt names. It ends
 * with the code in WITNESS_EXIT. The returned function reads what its last run wrote.
 */
export function installWitness(folder: string, name: string) {
  const notes = join(folder, `${name}.json`);
  const program = `#!/usr/bin/env node
const fs = require('node:fs');
const args = process.argv.slice(2);
const [, path] = /this file.*: (.+)$/.exec(args.at(-1)) ?? [];
const file = path && fs.readFileSync(path, 'utf8');
fs.writeFileSync(${JSON.stringify(notes)}, JSON.stringify({ args, cwd: process.cwd(), file }));
process.exitCode = Number(process.env.WITNESS_EXIT ?? 0);
`;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), program, { mode: 0o755 });
  return () => (existsSync(notes) ? JSON.parse(readFileSync(notes, 'utf8')) : undefined);
}
