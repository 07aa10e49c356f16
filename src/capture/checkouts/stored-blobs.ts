/** Reads git's blobs as file states. Each run of git takes milliseconds, so blobs are fetched many at a time. */
import { type FileState, modeFromGit, stateWith, type UnknownReason } from '../../model/file-state';
import { lfsObject } from '../folders/clean-files';
import type { Git } from '../folders/git';
import type { Blob } from '../git/span-files';

/** What is fetched ahead at most. The rest is read when it is asked for. */
const MOST_BYTES_AHEAD = 128 * 1024 * 1024;

export class StoredBlobs {
  private readonly contents = new Map<string, Buffer | UnknownReason>();
  private bytesHeld = 0;

  constructor(private readonly git: Git) {}

  /** `names` are ids, or such as `<commit>:<name>`. Gives the id and size of each that is a blob. */
  lookUp(names: readonly string[]): { id: string; size: number }[] {
    const input = names.flatMap((name) => (/[\r\n]/.test(name) ? [] : `${name}\n`)).join('');
    return (input === '' ? [] : this.git.lines(['cat-file', '--batch-check'], { input })).flatMap((line) => {
      const [, id, size] = /^([0-9a-f]+) blob (\d+)$/.exec(line) ?? [];
      return id === undefined ? [] : { id, size: Number(size) };
    });
  }

  fetch(blobs: readonly (Blob | undefined)[]): void {
    if (this.bytesHeld > MOST_BYTES_AHEAD) this.forget();
    const ids = [...new Set(blobs.flatMap((blob) => (blob && !this.contents.has(blob.id) ? blob.id : [])))];
    const sizes = new Map(this.lookUp(ids).map(({ id, size }) => [id, size]));
    const wanted: string[] = [];
    for (const id of ids) {
      const size = sizes.get(id);
      if (size === undefined || size > this.git.rules.maxFileBytes) {
        this.contents.set(id, size === undefined ? 'unreadable' : 'too-large');
      } else if (this.bytesHeld <= MOST_BYTES_AHEAD) {
        wanted.push(id);
        this.bytesHeld += size;
      }
    }
    for (const [id, bytes] of this.git.blobs(wanted)) this.contents.set(id, bytes);
  }

  /** A pointer of Git LFS gives the file that it stands for. */
  stateOf(blob: Blob | undefined): FileState {
    if (!blob) return { kind: 'absent' };
    if (!this.contents.has(blob.id)) this.fetch([blob]);
    const stored = this.contents.get(blob.id) ?? 'unreadable';
    return stateWith(typeof stored === 'string' ? stored : this.throughLfs(stored), {
      mode: modeFromGit(blob.mode),
    });
  }

  forget(): void {
    this.contents.clear();
    this.bytesHeld = 0;
  }

  private throughLfs(bytes: Buffer): Buffer | UnknownReason {
    const size = /^version \S+git-lfs\S+\n(?:.*\n)+?size (\d+)\n/.exec(bytes.toString('latin1', 0, 200))?.[1];
    if (size === undefined) return bytes;
    if (Number(size) > this.git.rules.maxFileBytes) return 'too-large';
    return lfsObject(this.git, bytes, Number(size)) ?? 'unreadable';
  }
}
