/** Remembers a checkout's uncommitted files while git's hooks run, to tell what they lost and to offer it back. */
import { join } from 'node:path';
import { StoredBlobs } from '../../capture/checkouts/stored-blobs';
import type { GitWriter } from '../../capture/staging/git-writer';
import { writeBlobs } from '../../capture/staging/write-blobs';
import {
  ABSENT,
  bytesOrEmpty,
  changedMode,
  type FileState,
  isSameState,
  type Known,
  unknownState,
} from '../../model/file-state';
import type { DamagedFile } from '../../model/stage';
import { isBinary, withLf } from '../../text/lines';
import { Disk } from '../fate/disk';
import type { FullPlan } from './plan';
import { sharedChanges } from './shared-changes';

/** Of the files beyond this, only the stat is remembered. Git lists tracked files first. */
const MOST_BYTES_HELD = 256 * 1024 * 1024;

/** A working file before and after the hooks. */
export interface DiskChange {
  name: string;
  path: string;
  before: FileState;
  now: FileState;
}

export class UncommittedWork {
  private readonly files = new Map<string, FileState>();

  /** Make this before any hook runs. */
  constructor(
    private readonly plan: FullPlan,
    private readonly writer: GitWriter,
  ) {
    const { git, dirty, takes } = plan;
    const disk = new Disk(git.rules);
    const ignored = takes.flatMap((take) =>
      take.kind === 'lines' && take.isIgnored ? take.versions.onDisk.name : [],
    );
    let held = 0;
    for (const name of [...dirty.keys(), ...ignored]) {
      const state = disk.read(join(git.root, name));
      if (state.kind === 'bytes') held += state.bytes.length;
      const isTooMuch = state.kind === 'bytes' && held > MOST_BYTES_HELD;
      this.files.set(name, isTooMuch ? unknownState('too-large', state) : state);
    }
  }

  changes(): DiskChange[] {
    const { git } = this.plan;
    const disk = new Disk(git.rules);
    return [...this.files].flatMap(([name, before]) => {
      const path = join(git.root, name);
      const now = disk.read(path);
      return isSameState(before, now) ? [] : { name, path, before, now };
    });
  }

  /** Those in which a file lost what no commit has, as when a hook puts changes aside and not back. */
  async lossesAmong(changes: readonly DiskChange[], isCommitted: boolean): Promise<DiskChange[]> {
    const { git, dirty, takes } = this.plan;
    const blobs = new StoredBlobs(git);
    const planned = plannedStates(this.plan);
    const whole = new Set(takes.flatMap((take) => (take.kind === 'whole' ? take.names : [])));
    const losses: DiskChange[] = [];
    for (const change of changes) {
      const { name, before, now } = change;
      if (isCommitted && whole.has(name)) continue;
      const [inHead, toCommit] = [dirty.get(name)?.head, planned.get(name)];
      const isKeptByCommit = isCommitted && toCommit !== undefined;
      const bases = isKeptByCommit ? [toCommit] : [blobs.stateOf(inHead), ...(toCommit ? [toCommit] : [])];
      const isLost =
        bases.some((base) => hasGoneBack(before, base, now)) ||
        (!isKeptByCommit &&
          inHead &&
          ![before, ...bases].every(isText) &&
          (await this.isBlob(name, now, inHead.id)));
      if (isLost) losses.push(change);
    }
    return losses;
  }

  /** Stores the earlier contents in git, unless they are a secret's or git ignores the file. */
  async rescue(losses: readonly DiskChange[]): Promise<DamagedFile[]> {
    const { dirty, isSecret } = this.plan;
    const versions = losses.flatMap(({ name, path, before }) =>
      before.kind === 'bytes' && dirty.has(name) && !isSecret(path)
        ? [[name, { state: before, needsFilters: false }] as const]
        : [],
    );
    const copies = await writeBlobs(this.writer, new Map(versions));
    return losses.map(({ name, path }) => ({ path, copy: copies.get(name)?.id ?? null }));
  }

  /** Git can compare what we do not read, or what it passes through a filter. */
  private async isBlob(name: string, now: FileState, id: string): Promise<boolean> {
    if (now.kind === 'absent' || now.mode === 'symlink') return false;
    return (await this.writer.run(['hash-object', '--', name]).catch(() => '')).trim() === id;
  }
}

const isText = (state: FileState): boolean =>
  state.kind === 'absent' || (state.kind === 'bytes' && !isBinary(state.bytes));

/** What the commit is to have of each file that is taken by lines, under each of its names. */
function plannedStates({ takes }: FullPlan): Map<string, FileState> {
  const all = takes.flatMap((take) => (take.kind === 'lines' ? take.versions : []));
  return new Map<string, FileState>([
    ...all.map(({ head }) => [head.before.name, ABSENT] as const),
    ...all.map(({ head, onDisk }) => [onDisk.name, head.after.state] as const),
    ...all.map(({ head }) => [head.after.name, head.after.state] as const),
  ]);
}

/** Whether the file no longer has some of what it had beyond `base`. */
function hasGoneBack(before: FileState, base: FileState, now: FileState): boolean {
  if (base.kind === 'unknown' || before.kind === 'unknown') return now.kind === 'absent';
  if (before.kind === 'absent') return base.kind !== 'absent';
  if (base.kind === 'bytes' && changedMode(base.mode, before.mode) && now.kind === 'bytes')
    if (now.mode === base.mode) return true;
  if (now.kind === 'unknown' || hasSameContents(before, base)) return false;
  if (now.kind === 'absent' || hasSameContents(now, base)) return true;
  // A formatter may change a word of an uncommitted line, but it leaves most of the change.
  return (
    [before, base, now].every(isText) &&
    sharedChanges(before.bytes, bytesOrEmpty(base), now.bytes).some(({ size, shared }) => shared > size / 2)
  );
}

const hasSameContents = (a: Known<FileState>, b: Known<FileState>): boolean =>
  a.kind === b.kind && withLf(bytesOrEmpty(a)).equals(withLf(bytesOrEmpty(b)));
