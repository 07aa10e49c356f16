/** Takes the contents of secrets out of the changes that a producer reports. The receivers and the ledger both use it. */
import { isDeepStrictEqual } from 'node:util';
import { absolutePath } from '../model/paths';
import type { AhpEvent, ChangedFile, FileChange, Part } from '../protocol/events';
import { isKeyUpload } from '../store/uploads';
import { KEY_START } from '../text/credentials';
import { holdsPrivateKey, type PathTest } from './secrets';

export type ReportedFile = ChangedFile | FileChange;

export interface ReportRules {
  isSecret: PathTest;
  /** What relative paths resolve against. */
  cwd: string | null;
  readUpload(ref: string): Buffer | undefined;
}

/** The reason in a part's `gap` by which the ledger knows that it stood for a secret's contents. */
const SECRET_GAP = 'dev.agent-lineage.secret';

const isSecretPart = (part: Part | undefined): boolean => part?.gap?.reason === SECRET_GAP;

export function reportedFilesOf(event: AhpEvent): ReportedFile[] {
  if (event.type === 'file.changed') return event.changes;
  return event.type === 'tool.after' ? (event.fileChanges ?? []) : [];
}

/** The files that are secrets by either of their names or sides, and those that have the very contents of one. */
export function secretsAmong(files: readonly ReportedFile[], rules: ReportRules): Set<ReportedFile> {
  const holdsKey = (part: Part | undefined): boolean => {
    if (!part?.body) return isSecretPart(part) || KEY_START.test(part?.text ?? '');
    const bytes = rules.readUpload(part.body.ref);
    return bytes ? holdsPrivateKey(bytes) : isKeyUpload(part.body.ref);
  };
  const secrets = new Set(
    files.filter(
      (file) =>
        namesOf(file).some((name) => rules.isSecret(absolutePath(name, rules.cwd))) ||
        [file.before, file.after].some(holdsKey),
    ),
  );
  if (secrets.size === 0) return secrets;
  const contents = new Set([...secrets].flatMap(contentsOf));
  return new Set(
    files.filter((file) => secrets.has(file) || contentsOf(file).some((each) => contents.has(each))),
  );
}

const namesOf = (file: ReportedFile): string[] =>
  'previousPath' in file && typeof file.previousPath === 'string'
    ? [file.path, file.previousPath]
    : [file.path];

/** The text or the upload's ref of each side that is not empty. */
const contentsOf = ({ before, after }: ReportedFile): string[] =>
  [before, after].flatMap((part) => part?.text || part?.body?.ref || []);

export const uploadsOf = ({ before, after }: ReportedFile): string[] =>
  [before, after].flatMap((part) => part?.body?.ref ?? []);

/** The file with neither of its contents. `withheld` is for a file of which we cannot tell whether it is a secret. */
export function withoutSides<File extends ReportedFile>(file: File, why: 'excluded' | 'withheld'): File {
  // An update whose sides are the same part is refused, so the two stay alike only if they were.
  const areAlike = isDeepStrictEqual(file.before, file.after);
  const emptied = (part: Part | undefined, id: string): Part | undefined =>
    part && {
      id,
      kind: 'text',
      mediaType: 'text/plain',
      ...(why === 'excluded' ? { selection: 'body', gap: { reason: SECRET_GAP } } : { selection: 'omit' }),
    };
  return {
    ...file,
    before: emptied(file.before, 'before'),
    after: emptied(file.after, areAlike ? 'before' : 'after'),
  };
}
