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

function fileHasBytes(path: string, bytes: Buffer): boolean {
  try {
    return readTail(path, bytes.length + 1).equals(bytes);
  } catch {
    return false;
  }
}
