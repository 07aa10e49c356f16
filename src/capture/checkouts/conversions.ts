/** How git changes a file when it stores it. No filter is run. */
import type { FileState } from '../../model/file-state';
import { isBinary, withLf } from '../../text/lines';
import { isSet, readAttributes } from '../folders/attributes';
import type { Git } from '../folders/git';
import type { GitSettings } from '../folders/git-settings';

/** `auto` converts a text file's line endings unless git already has it with CRLF. */
export type Conversion = 'none' | 'endings' | 'auto' | 'filter';

const ATTRIBUTES = ['text', 'eol', 'filter', 'ident', 'working-tree-encoding'];

/** A file in Git LFS counts as unconverted, because its pointer can be followed. */
export function readConversions(git: Git, settings: GitSettings, names: readonly string[]): Conversion[] {
  return readAttributes(git, names, ATTRIBUTES).map(([text, eol, filter = '', ...others]) => {
    if ((filter !== 'lfs' && settings.filters.includes(filter)) || others.some(isSet)) return 'filter';
    if (text === 'unset' || filter === 'lfs') return 'none';
    if (text === 'auto') return 'auto';
    if (isSet(text) || isSet(eol)) return 'endings';
    return settings.isOn('core.autocrlf') ? 'auto' : 'none';
  });
}

/** The working file as git would store it. `committed` is what `HEAD` has under its name. */
export function asStored(
  onDisk: FileState,
  committed: FileState,
  conversion: Conversion,
  settings: GitSettings,
): FileState {
  if (onDisk.kind !== 'bytes') return onDisk;
  const earlier = committed.kind === 'bytes' ? committed : undefined;
  const hasCrlfInGit = earlier?.bytes.includes('\r\n') === true;
  const isConverted =
    conversion === 'endings' || (conversion === 'auto' && !isBinary(onDisk.bytes) && !hasCrlfInGit);
  // Where the disk cannot keep a mode, git goes by the one that it has.
  const isKept =
    earlier?.mode === 'symlink'
      ? settings.isOn('core.symlinks', true)
      : onDisk.mode === 'symlink' || settings.isOn('core.filemode', true);
  return {
    kind: 'bytes',
    bytes: isConverted ? withLf(onDisk.bytes) : onDisk.bytes,
    mode: isKept ? onDisk.mode : earlier?.mode,
  };
}
