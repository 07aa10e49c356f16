/** Keeps the weaves of the files that were asked about last, so that one more edit costs one more diff. */
import { type FileChange, Weave } from '../lines/weave';
import { RecentCache } from '../recent-cache';
import { changesOf, type Family, weaveSourcesOf } from './family';
import type { Look } from './look';

/** Only a file's newest versions up to this size in all are woven, which bounds time and memory. */
const MOST_BYTES = 256 * 1024 * 1024;
/** Larger weaves are kept only while they are the latest. */
const MOST_BYTES_KEPT = 8 * 1024 * 1024;

interface Woven {
  weave: Weave;
  /** One for each change that it holds. */
  stamps: string[];
}

const sizeOf = ({ receipt: { after } }: FileChange): number => (after.kind === 'bytes' ? after.size : 0);

export class Weaves {
  private readonly small = new RecentCache<Woven>(64);
  private readonly large = new RecentCache<Woven>(2);

  of(look: Look, family: Family): Weave {
    const all = changesOf(look, family).changes;
    let bytes = 0;
    const changes = all.slice(all.findLastIndex((change) => (bytes += sizeOf(change)) > MOST_BYTES) + 1);
    const stamps = changes.map(({ receipt, removal }) => {
      const { id, before, after, attribution, gitOperation, restored, arrived } = receipt;
      const place = look.places.locate(receipt.path);
      return JSON.stringify([
        id,
        before,
        after,
        attribution,
        gitOperation,
        restored,
        arrived,
        removal?.id,
        look.rootOf(receipt),
        place,
      ]);
    });
    const cache = bytes > MOST_BYTES_KEPT ? this.large : this.small;
    const woven = cache.get(family.paths.join('\0'), () => ({ weave: new Weave(), stamps: [] }));
    if (woven.stamps.some((stamp, at) => stamp !== stamps[at]))
      Object.assign(woven, { weave: new Weave(), stamps: [] });

    const [sources, done] = [weaveSourcesOf(look, family), woven.stamps.length];
    // If a step throws, the weave is half done, and these stamps match nothing.
    woven.stamps = [''];
    for (const change of changes.slice(done)) woven.weave.add(change, sources);
    woven.stamps = stamps;
    return woven.weave;
  }
}
