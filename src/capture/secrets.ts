import { basename, isAbsolute, parse, relative, sep } from 'node:path';

const SSH_KEY_NAMES = ['id_rsa', 'id_dsa', 'id_ecdsa', 'id_ed25519'];
const KEY_EXTENSIONS = ['.pem', '.key', '.p8', '.p12', '.pfx', '.ppk', '.jks', '.keystore'];

const PEM_HEADER = /-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY( BLOCK)?-----/;

export function holdsPrivateKey(bytes: Buffer): boolean {
  const text = bytes.toString('latin1');
  return text.includes('PuTTY-User-Key-File-') || (text.includes('PRIVATE KEY') && PEM_HEADER.test(text));
}

/** Without regular expressions, whose compilation every edit would pay for. */
function hasSecretName(path: string): boolean {
  const name = basename(path).toLowerCase();
  return (
    name.startsWith('.env') ||
    (SSH_KEY_NAMES.some((start) => name.startsWith(start)) && !name.endsWith('.pub')) ||
    (name.startsWith('ssh_host_') && name.endsWith('_key')) ||
    KEY_EXTENSIONS.some((extension) => name.endsWith(extension))
  );
}

/**
 * Tells secret paths by their name. The user's patterns are read like a .gitignore in each of
 * `folders`, or at the file system's root for a path outside all of them. They can only add secrets.
 */
export function secretPathTest(
  patterns: readonly string[],
  folders: readonly string[],
): (path: string) => boolean {
  if (patterns.length === 0) return hasSecretName;

  // eslint-disable-next-line @typescript-eslint/no-require-imports -- Most hook runs never need it.
  const ignore = require('ignore') as typeof import('ignore');
  const matcher = ignore().add(patterns);
  return (path) => hasSecretName(path) || relativeNames(path, folders).some((name) => matcher.ignores(name));
}

function relativeNames(path: string, folders: readonly string[]): string[] {
  const within = (bases: readonly string[]) =>
    bases
      .map((base) => relative(base, path))
      .filter((name) => name !== '' && !isAbsolute(name) && name.split(sep)[0] !== '..');
  const names = within(folders);
  return names.length > 0 ? names : within([parse(path).root]);
}
