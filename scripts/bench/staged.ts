// Benchmarks that need an editor or an agent. The test runners provide those, and run the files in staged/.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { repository } from '../../test/support/repository';
import type { Figure } from './report';
import { conversation, edits, writeLines } from './stream';

const EXCHANGE = join(repository, '.cache', 'bench');

function staged(runner: string, file: string, streams: Record<string, Iterable<string>> = {}): Figure[] {
  mkdirSync(EXCHANGE, { recursive: true });
  try {
    for (const [name, lines] of Object.entries(streams)) writeLines(join(EXCHANGE, name), lines);
    const args = [join('scripts', 'run.mjs'), runner, join(__dirname, 'staged', file)];
    const { status } = spawnSync(process.execPath, args, { cwd: repository, stdio: ['ignore', 2, 2] });
    if (status !== 0) throw new Error(`${file} failed.`);
    return JSON.parse(readFileSync(join(EXCHANGE, 'figures.json'), 'utf8'));
  } finally {
    rmSync(EXCHANGE, { recursive: true, force: true });
  }
}

const WIDE_ROOT = { name: 'wide', bytes: 2000, editsPerSession: 10_000, filesPerSession: 10_000 };

export const benchEditor = () =>
  staged('test:editor', 'editor.ts', { arriving: conversation(100_000), wide: edits(10_000, WIDE_ROOT) });

export const benchAgent = () => staged('test:agents', 'agent.ts');
