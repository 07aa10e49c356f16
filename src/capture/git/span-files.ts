/** Which files each span changes, asked of git in one run. */
import type { Git } from '../folders/git';
import type { Span } from './commits';

export interface Blob {
  name: string;
  id: string;
  mode: string;
}

/** A side is missing where there is no file. */
export interface BlobChange {
  from?: Blob;
  to?: Blob;
}

export type SpanFiles = (span: Span) => Map<string, BlobChange>;

/** Undefined for no file, and for a submodule. */
export const blobOf = (name: string, mode = '', id = ''): Blob | undefined =>
  /^1[02]0/.test(mode) ? { name, id, mode } : undefined;

export function readSpanFiles(git: Git, spans: Span[]): SpanFiles {
  const lineOf = ({ from, to }: Span): string => `${to} ${from}`;
  const lines = [...new Set(spans.filter(({ from, to }) => from && to && from !== to).map(lineOf))];
  const args = ['diff-tree', '--stdin', '--always', '-r', '-z', '--raw', '--no-abbrev', '--no-renames'];
  const records = lines.length > 0 ? git.records(args, { input: `${lines.join('\n')}\n` }) : [];
  const lists: Map<string, BlobChange>[] = [];
  for (let at = 0; at < records.length; at++) {
    const record = records[at] ?? '';
    if (!record.startsWith(':')) {
      lists.push(new Map());
      continue;
    }
    const [fromMode, toMode, fromId, toId] = record.slice(1).split(' ');
    const name = records[++at] ?? '';
    lists.at(-1)?.set(name, { from: blobOf(name, fromMode, fromId), to: blobOf(name, toMode, toId) });
  }
  const known = new Map(lines.map((line, at) => [line, lists[at]]));

  return (span) => {
    const files =
      known.get(lineOf(span)) ??
      (span.from === span.to ? new Map<string, BlobChange>() : wholeTree(git, span));
    known.set(lineOf(span), files);
    return files;
  };
}

/** The files of a span that begins or ends with an empty tree. */
function wholeTree(git: Git, { from, to }: Span): Map<string, BlobChange> {
  return new Map(
    git.records(['ls-tree', '-r', '-z', from ?? to ?? '']).map((record) => {
      const tab = record.indexOf('\t');
      const [mode, , id] = record.slice(0, tab).split(' ');
      const name = record.slice(tab + 1);
      return [name, { [from === null ? 'to' : 'from']: blobOf(name, mode, id) }];
    }),
  );
}

/** The unmerged files of which the index has a single version, by name. */
export function onlyUnmergedVersions(git: Git): Map<string, Blob | undefined> {
  const versions = new Map<string, Blob | undefined>();
  for (const record of git.records(['ls-files', '-z', '--unmerged'])) {
    const name = record.slice(record.indexOf('\t') + 1);
    const [mode, id] = record.split(' ');
    versions.set(name, versions.has(name) ? undefined : blobOf(name, mode, id));
  }
  return versions;
}
