import { readTail } from '../regular-file';

export interface SecretFile {
  path: string;
  size: number;
  fingerprint: string;
  identity?: string;
}

/** Whether a file is one of the secrets under another name, or has exactly the same bytes as one. */
export function isCopyOfSecret(
  secrets: SecretFile[],
  bytes: Buffer,
  fingerprint: string | undefined,
): boolean {
  return secrets.some(
    (secret) =>
      secret.size > 0 &&
      secret.size === bytes.length &&
      (secret.fingerprint === fingerprint || fileHasBytes(secret.path, bytes)),
  );
}

/** Whether a file is one of the secrets under another name, even if it was edited after the move. */
export function isMovedSecret(secrets: SecretFile[], path: string, identity: string | undefined): boolean {
  return (
    identity !== undefined && secrets.some((secret) => secret.identity === identity && secret.path !== path)
  );
}

/** Smaller files, such as one that holds `{}`, often have the same size by chance. */
const SMALLEST_TELLING_SIZE = 16;

/**
 * Whether a new file may be a copy of a secret that has been changed or removed since. Its earlier bytes are gone, so
 * only the size is left to compare.
 */
export const mayBeCopyOfLost = (lostSizes: ReadonlySet<number>, size: number): boolean =>
  size >= SMALLEST_TELLING_SIZE && lostSizes.has(size);

function fileHasBytes(path: string, bytes: Buffer): boolean {
  try {
    return readTail(path, bytes.length + 1).equals(bytes);
  } catch {
    return false;
  }
}
