/** Keeps one watch on each folder of a checkout, but for the skipped ones. It knows nothing about single files. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../../model/refusal';
import { type EventQueue, ITSELF, WatchLimit } from './event-queue';

/** Questions and events wait while folders are read. */
const SLICE_MS = 4;

interface Folder {
  /** Empty for the root, and otherwise its name and a slash. */
  prefix: string;
  children: Map<string, Folder>;
  unwatch(): void;
}

export interface TreeEvents {
  onTouch(name: string): void;
  /** Something may have changed that no event has named. */
  onDoubt(): void;
  /** All folders are watched, or the root is no longer. */
  onSettled(): void;
  onObstacle(reason: string): void;
}

export class FolderTree {
  size = 0;
  private top: Folder | undefined;
  private skipped: ReadonlySet<string> = new Set();
  /** Folders in which a name has appeared since they were read. It may be a new folder, and may be ignored. */
  private readonly changed = new Set<Folder>();
  private readonly toRead = new Set<Folder>();
  private nextSlice: NodeJS.Immediate | undefined;

  constructor(
    private readonly root: string,
    private readonly queue: EventQueue,
    private readonly events: TreeEvents,
  ) {}

  get isSettled(): boolean {
    return this.top !== undefined && this.toRead.size === 0;
  }

  /** Catches up with the disk in the background, now that git has said which folders to leave out. */
  cover(skipped: ReadonlySet<string>): void {
    for (const name of skipped) {
      const { parent, base } = this.placeOf(name);
      if (parent) this.dropChild(parent, base);
    }
    for (const name of this.skipped) {
      const parent = skipped.has(name) ? undefined : this.placeOf(name).parent;
      if (parent) this.changed.add(parent);
    }
    this.skipped = skipped;
    for (const folder of this.changed) this.toRead.add(folder);
    this.changed.clear();
    clearImmediate(this.nextSlice);
    this.readSlice();
  }

  clear(): void {
    clearImmediate(this.nextSlice);
    if (this.top) this.drop(this.top);
    this.top = undefined;
    this.events.onDoubt();
  }

  private placeOf(name: string): { parent: Folder | undefined; base: string } {
    const steps = name.split('/');
    const base = steps.pop() ?? '';
    return { parent: steps.reduce((folder, step) => folder?.children.get(step), this.top), base };
  }

  private readSlice(): void {
    const until = performance.now() + SLICE_MS;
    try {
      this.top ??= this.add('');
      for (const folder of this.toRead) {
        this.toRead.delete(folder);
        this.read(folder);
        if (this.toRead.size > 0 && performance.now() > until) {
          this.nextSlice = setImmediate(() => this.readSlice());
          return;
        }
      }
    } catch (error) {
      this.events.onObstacle(obstacleIn(error));
      return;
    }
    this.events.onSettled();
  }

  private read(folder: Folder): void {
    const entries = unlessGone(() => readdirSync(join(this.root, folder.prefix), { withFileTypes: true }));
    for (const entry of entries ?? []) {
      const name = folder.prefix + entry.name;
      if (!entry.isDirectory() || folder.children.has(entry.name) || this.skipped.has(name)) continue;
      if (name.includes('\uFFFD')) throw new InvalidName();
      const child = this.add(`${name}/`);
      if (child) folder.children.set(entry.name, child);
    }
  }

  /** The watch comes before the reading, so that no folder inside can appear unseen between the two. */
  private add(prefix: string): Folder | undefined {
    this.events.onDoubt();
    const unwatch = unlessGone(() =>
      this.queue.watch(join(this.root, prefix), (name, isRename) => this.note(folder, name, isRename)),
    );
    if (!unwatch) return undefined;
    const folder: Folder = { prefix, children: new Map(), unwatch };
    this.size += 1;
    this.toRead.add(folder);
    return folder;
  }

  private note(folder: Folder, name: string, isRename: boolean): void {
    if (name === ITSELF) {
      // Any other folder's parent has an event too.
      if (folder !== this.top) return;
      this.clear();
      this.events.onSettled();
      return;
    }
    if (isRename) this.changed.add(folder);
    // A watch follows its folder when it is moved, and the name may be another folder's by now.
    if (this.dropChild(folder, name)) this.events.onDoubt();
    this.events.onTouch(folder.prefix + name);
  }

  private dropChild(parent: Folder, name: string): boolean {
    const child = parent.children.get(name);
    if (child) this.drop(child);
    return parent.children.delete(name);
  }

  private drop(folder: Folder): void {
    folder.unwatch();
    this.size -= 1;
    this.changed.delete(folder);
    this.toRead.delete(folder);
    for (const child of folder.children.values()) this.drop(child);
  }
}

class InvalidName extends Error {}

/** The folder above has an event for a folder that is gone. */
function unlessGone<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

function obstacleIn(error: unknown): string {
  if (error instanceof InvalidName) return "a folder's name is not valid UTF-8";
  if (error instanceof WatchLimit) return 'it has more folders than the recorder may watch';
  if (codeOf(error) === 'ENOSPC')
    return "the system's limit of watches is reached (fs.inotify.max_user_watches)";
  return `a folder could not be watched (${codeOf(error) ?? 'unknown error'})`;
}
