/** Recognises likely secrets, by a file's name or by a private key in its contents. */
import { parse } from 'node:path';
import { nameWithin } from '../model/paths';

/** One regular expression, because it is tested against every tracked file. */
const SECRET_NAME =
  /(^|[\\/])(\.env[^\\/]*|id_(rsa|dsa|ecdsa|ed25519)[^\\/]*(?<!\.pub)|ssh_host_[^\\/]*(?<=_)key)$|\.(pem|key|p8|p12|pfx|ppk|jks|keystore)$/i;

const KEY_HEADER = /-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY( BLOCK)?-----|PuTTY-User-Key-File-/;

export function holdsPrivateKey(bytes: Buffer): boolean {
  const text = bytes.toString('latin1');
  return text.includes('PuTTY-User-Key-File-') || (text.includes('PRIVATE KEY') && KEY_HEADER.test(text));
}

/** Cuts a prompt off at a private key. All the rest goes too: an agent may paste in a file without marking its end. */
export function upToPrivateKey(prompt: string): string {
  const start = prompt.search(KEY_HEADER);
  return start < 0 ? prompt : `${prompt.slice(0, start)}[a private key and the rest are withheld]`;
}

const hasSecretName = (path: string): boolean => SECRET_NAME.test(path);

/**
 * Returns a test for whether a path names a secret. The user's patterns are read like a .gitignore in each of
 * `folders`, or at the file system's root for a path outside all of them. They can add secrets but not remove any.
 */
export function secretPathTest(
  patterns: readonly string[],
  folders: readonly string[],
  callFolders: readonly string[] = [],
): (path: string) => boolean {
  if (patterns.length === 0) return hasSecretName;

  // eslint-disable-next-line @typescript-eslint/no-require-imports -- Most hook runs never need it.
  const ignore = require('ignore') as typeof import('ignore');
  const matcher = ignore().add(patterns);
  return (path) => {
    if (hasSecretName(path)) return true;
    const inSession = namesWithin(folders, path);
    const names = inSession.length > 0 ? inSession : namesWithin([parse(path).root], path);
    return [...names, ...namesWithin(callFolders, path)].some((name) => matcher.ignores(name));
  };
}

function namesWithin(folders: readonly string[], path: string): string[] {
  return folders.flatMap((folder) => nameWithin(folder, path) ?? []);
}
