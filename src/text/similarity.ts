/** Tells a renamed and edited file from a new one as git does: by the share of their bytes that lies in common lines. */

/** Git's default: half of the larger file. */
const LEAST_SIMILARITY = 0.5;
/** Git also cuts long lines into pieces of 64 bytes, which lets it compare binary files. */
const PIECES = /[^\n]{1,64}/g;
/** A piece that this many files hold says nothing about which of them was renamed. */
const MOST_HOLDERS = 50;

interface Profile {
  /** How many bytes the file has of each piece. */
  pieces: Map<string, number>;
  size: number;
}

function profileOf(bytes: Buffer): Profile {
  const profile: Profile = { pieces: new Map(), size: 0 };
  for (const [piece] of bytes.toString('latin1').replaceAll('\r\n', '\n').matchAll(PIECES)) {
    profile.pieces.set(piece, (profile.pieces.get(piece) ?? 0) + piece.length);
    profile.size += piece.length;
  }
  return profile;
}

function similarityOf(a: Profile, b: Profile): number {
  let common = 0;
  for (const [piece, bytes] of a.pieces) common += Math.min(bytes, b.pieces.get(piece) ?? 0);
  return common / Math.max(a.size, b.size, 1);
}

/** Gives each new file the old file that it is most like, if any is alike enough. No old file is given twice. */
export function pairBySimilarity<Old, New>(
  oldFiles: ReadonlyMap<Old, Buffer>,
  newFiles: ReadonlyMap<New, Buffer>,
): Map<New, Old> {
  const pairs = new Map<New, Old>();
  if (oldFiles.size === 0 || newFiles.size === 0) return pairs;
  const holders = new Map<string, { old: Old; profile: Profile }[]>();
  for (const [old, bytes] of oldFiles) {
    const file = { old, profile: profileOf(bytes) };
    for (const piece of file.profile.pieces.keys()) {
      if (holders.get(piece)?.push(file) === undefined) holders.set(piece, [file]);
    }
  }
  const candidates = [...newFiles].flatMap(([added, bytes]) => {
    const profile = profileOf(bytes);
    const related = [...profile.pieces.keys()]
      .map((piece) => holders.get(piece) ?? [])
      .filter((files) => files.length <= MOST_HOLDERS);
    return [...new Set(related.flat())]
      .map((file) => ({ added, old: file.old, similarity: similarityOf(profile, file.profile) }))
      .filter(({ similarity }) => similarity >= LEAST_SIMILARITY);
  });
  const taken = new Set<Old>();
  for (const { added, old } of candidates.sort((a, b) => b.similarity - a.similarity)) {
    if (pairs.has(added) || taken.has(old)) continue;
    pairs.set(added, old);
    taken.add(old);
  }
  return pairs;
}
