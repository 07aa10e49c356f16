import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, readdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

export function timed(work: () => unknown) {
  const start = performance.now();
  work();
  return performance.now() - start;
}

/** This process's processor time, which other programs on a busy machine do not add to. */
export function cpuTimed(work: () => unknown) {
  const start = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

export function run(program: string, args: string[], options) {
  const { status, stderr, stdout } = spawnSync(program, args, { maxBuffer: Infinity, ...options });
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} failed: ${stderr}`);
  return String(stdout);
}

/** The median of each trial. They take turns, so that a busy spell hits them alike. Each returns its own time. */
export function medians<Name extends string>(
  rounds: number,
  trials: Record<Name, (round: number) => number>,
) {
  const times = Object.entries(trials).map(([name, trial]) => ({ name, trial, all: [] }));
  for (let round = 0; round < rounds; round++) for (const { trial, all } of times) all.push(trial(round));
  return Object.fromEntries(times.map(({ name, all }) => [name, median(all)])) as Record<Name, number>;
}

/** A Node that starts slowly would flatter every ratio. */
export function fastestNode(box) {
  const empty = join(box.dir, 'empty.js');
  writeFileSync(empty, '');
  const name = process.platform === 'win32' ? 'node.exe' : 'node';
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, name));
  const nodes = [...new Set([process.execPath, ...onPath.filter(existsSync)])];
  const startOf = (node) => timed(() => run(node, [empty], { env: box.env }));
  const times = medians(9, Object.fromEntries(nodes.map((node) => [node, () => startOf(node)])));
  const node = nodes.toSorted((a, b) => times[a] - times[b])[0];
  return { node, version: run(node, ['--version'], { env: box.env }).trim(), start: () => startOf(node) };
}

/** Whole blocks, as `du` counts them: a file with several names counts once. */
export function diskUse(folder: string) {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).flatMap(
    (name) => lstatSync(join(folder, name), { throwIfNoEntry: false }) ?? [],
  );
  const sizes = new Map(files.map(({ ino, blocks, size }) => [ino, blocks ? blocks * 512 : size]));
  return [...sizes.values()].reduce((total, size) => total + size, 0);
}
