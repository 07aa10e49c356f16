/** Tells a renamed and edited file from a new one as git does: by the share of their bytes that lies in common lines. */
import { BOM } from './lines';

/** Git's default: half of the larger file. */
const LEAST_SIMILARITY = 0.5;
/** Git also cuts long lines into pieces of 64 bytes, which lets it compare binary files. */
const PIECES = /[^\n]{0,63}\n|[^\n]{64}/g;
/** Git pairs files before it writes these, so they must not make a small file unlike its earlier self. */
const CONFLICT_MARKERS = /^(?:[<>|]{7,} .*|={7})\n/gm;
/** A piece that this many files hold says nothing about which of them was renamed. */
const MOST_HOLDERS = 50;
/** Each new file is compared in full with only this many old files: those that share the most with it. */
const MOST_CANDIDATES = 4;

interface Profile {
  /** How many bytes the file has of each piece. */
  pieces: Map<string, number>;
  size: number;
}

function profileOf(bytes: Buffer): Profile {
  const start = bytes.toString('latin1', 0, BOM.length) === BOM ? BOM.length : 0;
  const text = bytes.toString('latin1', start).replaceAll('\r\n', '\n').replace(CONFLICT_MARKERS, '');
  const pieces = new Map<string, number>();
  const ended = text === '' || text.endsWith('\n') ? text : `${text}\n`;
  for (const piece of ended.match(PIECES) ?? []) pieces.set(piece, (pieces.get(piece) ?? 0) + piece.length);
  return { pieces, size: ended.length };
}

function similarityOf(a: Profile, b: Profile): number {
  let common = 0;
  for (const [piece, bytes] of a.pieces) common += Math.min(bytes, b.pieces.get(piece) ?? 0);
  return common / Math.max(a.size, b.size);
}

function likeliestAmong<File extends Profile>(holders: Map<string, File[]>, { pieces }: Profile): File[] {
  const shared = new Map<File, number>();
  for (const [piece, bytes] of pieces) {
    const files = holders.get(piece) ?? [];
    if (files.length <= MOST_HOLDERS)
      for (const file of files) shared.set(file, (shared.get(file) ?? 0) + bytes);
  }
  return [...shared]
    .sort(([a, inA], [b, inB]) => inB - inA || a.size - b.size)
    .slice(0, MOST_CANDIDATES)
    .map(([file]) => file);
}

/** Gives each new file the old file that it is most like, if any is alike enough. No old file is given twice. */
export function pairBySimilarity<Old, New>(
  oldFiles: ReadonlyMap<Old, Buffer>,
  newFiles: ReadonlyMap<New, Buffer>,
  isPossible: (old: Old, added: New) => boolean = () => true,
): Map<New, Old> {
  const pairs = new Map<New, Old>();
  if (oldFiles.size === 0 || newFiles.size === 0) return pairs;
  const holders = new Map<string, (Profile & { old: Old })[]>();
  for (const [old, bytes] of oldFiles) {
    const file = { old, ...profileOf(bytes) };
    for (const piece of file.pieces.keys()) {
      const files = holders.get(piece);
      if (files) files.push(file);
      else holders.set(piece, [file]);
    }
  }
  const candidates = [...newFiles].flatMap(([added, bytes]) => {
    const profile = profileOf(bytes);
    return likeliestAmong(holders, profile)
      .filter(({ old }) => isPossible(old, added))
      .map((file) => ({ added, old: file.old, similarity: similarityOf(profile, file) }))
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
