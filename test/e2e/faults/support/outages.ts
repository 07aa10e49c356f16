/** Ways to make a store unwritable for the programs that a bench starts. */
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Bench } from './bench';

export interface Outage {
  /** What the user has to be told. */
  message: RegExp;
  /** Why it cannot be brought about here, if so. */
  obstacle(): string | undefined;
  /** Whether it can leave some room, so that writes fail at different points. */
  isGradual: boolean;
  /** Returns what ends it. `justBefore` can start a program that is to meet the outage while it runs. */
  begin(bench: Bench, roomKiB: number, justBefore?: () => Promise<void>): Promise<() => Promise<void>>;
}

const succeeds = (program: string, ...args: string[]) => spawnSync(program, args).status === 0;
const MOUNT = ['mount', '-t', 'tmpfs', '-o', 'size=32m', 'tmpfs'];
/** Root ignores permission bits unless it gives up this capability. */
const OBEYING_PERMISSIONS =
  process.getuid?.() === 0 ? ['setpriv', '--bounding-set=-dac_override', '--inh-caps=-all'] : [];

/** A small file system over the store, which only a namespace of our own sees. */
const fullDisk: Outage = {
  message: /The disk is full\. Free some space|It may be full or failing/,
  isGradual: true,
  obstacle: () =>
    succeeds('unshare', '-rm', ...MOUNT, __dirname) ? undefined : 'it takes Linux with user namespaces',
  async begin(bench, roomKiB, justBefore) {
    const { root } = bench.store;
    const holder = bench.start(['unshare', '-rm', 'sh', '-c', '"$@" && echo && cat', 'sh', ...MOUNT, root]);
    await once(holder.child.stdout, 'readable');
    const disk = `/proc/${holder.child.pid}/root${root}`;
    const free = () => statfsSync(disk).bavail * statfsSync(disk).bsize;
    assert.equal(free(), 32 * 2 ** 20);
    execFileSync('cp', ['-a', `${root}/.`, disk]);
    const enter = ['--user', '--mount', '--preserve-credentials', `--wd=${bench.box.project}`];
    bench.prefix = ['nsenter', `--target=${holder.child.pid}`, ...enter];
    await justBefore?.();
    writeFileSync(join(disk, 'filler'), Buffer.alloc(free() - roomKiB * 1024));
    return async () => {
      bench.prefix = [];
      rmSync(join(disk, 'filler'));
      // Emptied and not removed, which would take the mount with it.
      execFileSync('find', [root, '-mindepth', '1', '-delete']);
      execFileSync('cp', ['-a', `${disk}/.`, root]);
      holder.child.stdin.end();
      await holder.ended;
    };
  },
};

/** Writes fail as on a full disk, and it needs no privilege. */
const sizeLimit: Outage = {
  message: /It may be full or failing/,
  isGradual: true,
  obstacle: () => (process.platform === 'win32' ? 'Windows has no ulimit' : undefined),
  async begin(bench, roomKiB, justBefore) {
    await justBefore?.();
    bench.prefix = ['sh', '-c', `ulimit -f ${roomKiB * 2} && exec "$@"`, 'sh'];
    return async () => void (bench.prefix = []);
  },
};

const readOnly: Outage = {
  message: /The store is read-only or belongs to another user\. Make it writable/,
  isGradual: false,
  obstacle() {
    if (process.platform === 'win32') return 'Windows has no read-only folders';
    return succeeds('env', ...OBEYING_PERMISSIONS, 'true') ? undefined : 'as root it takes setpriv';
  },
  async begin(bench, _, justBefore) {
    bench.prefix = OBEYING_PERMISSIONS;
    await justBefore?.();
    execFileSync('chmod', ['-R', 'u-w', bench.store.root]);
    return async () => {
      bench.prefix = [];
      execFileSync('chmod', ['-R', 'u+w', bench.store.root]);
    };
  },
};

export const OUTAGES = { 'Full disk': fullDisk, 'File size limit': sizeLimit, 'Read-only store': readOnly };
