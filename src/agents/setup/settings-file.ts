import { isUtf8 } from 'node:buffer';
import {
  accessSync,
  constants,
  lstatSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmdirSync,
  rmSync,
  statSync,
} from 'node:fs';
import { dirname, resolve } from 'node:path';
import { codeOf, messageOf, Refusal } from '../../model/refusal';
import { writeAtomically } from '../../store/atomic-file';
import { makePrivateFolder } from '../../store/paths';

/** The file's text with its byte order mark, or undefined if there is no such file. */
export function readSettings(file: string): string | undefined {
  const bytes = bytesOf(file);
  // UTF-16 without its mark can be valid UTF-8, full of zeros.
  if (bytes && (!isUtf8(bytes) || bytes.includes(0))) {
    throw new Refusal(
      `${file} has another encoding than UTF-8, such as UTF-16. Save it as UTF-8, and try again.`,
    );
  }
  return bytes?.toString();
}

function bytesOf(file: string): Buffer | undefined {
  try {
    return readFileSync(file);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw new Refusal(`Cannot read ${file}: ${messageOf(error)}`, { cause: error });
  }
}

/** Replaces the file in one step, as a running agent may be reading it. Its mode and links to it stay. */
export function writeSettings(file: string, text: string): void {
  changing(file, (target) => {
    const existing = statSync(target, { throwIfNoEntry: false });
    // Replacing needs only the folder's permission, and would override a file made read-only on purpose.
    if (existing) accessSync(target, constants.W_OK);
    const mode = existing ? existing.mode & 0o777 : 0o600;
    makePrivateFolder(dirname(target));
    writeAtomically(target, text, { mode, flush: true });
  });
}

export function deleteSettings(file: string): void {
  changing(file, (target) => rmSync(target));
}

/** Of a link, only the link: its target is the user's own copy. */
export function deleteOwnFile(file: string): void {
  changing(file, () => rmSync(file));
}

export const isLink = (path: string): boolean =>
  lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;

export function removeFolderIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch {
    // The agent has put files of its own there.
  }
}

function changing(file: string, change: (target: string) => void): void {
  try {
    change(followLinks(file));
  } catch (error) {
    throw new Refusal(`Cannot change ${file}: ${messageOf(error)}`, { cause: error });
  }
}

/** Unlike `realpath`, also follows a link whose target does not exist yet. */
function followLinks(path: string): string {
  if (!isLink(path)) return path;
  return followLinks(resolve(realpathSync(dirname(path)), readlinkSync(path)));
}
