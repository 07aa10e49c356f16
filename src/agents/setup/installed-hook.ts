import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { version as ownVersion } from '../../../package.json';
import { messageOf, Refusal } from '../../model/refusal';
import { writeAtomically } from '../../store/atomic-file';
import { makePrivateFolder, type Store } from '../../store/paths';
import type { Machine } from './connector';
import { bundleName, PROGRAMS, windowsLauncherName } from './hook-command';
import { posixLauncher, windowsLauncher } from './launchers';
import { readOwnRecord } from './own-record';
import { isOnPath, isProgram } from './programs';

/** Records the copy's version and runtime, and keeps it CommonJS whatever package lies above the store. */
const MANIFEST = 'package.json';

const PARTS = [
  MANIFEST,
  ...PROGRAMS.flatMap((program) => [bundleName(program), program, windowsLauncherName(program)]),
];

/**
 * What the hook loads for a command's words, and for Copilot's titles and to-do lists. These are not among the `PARTS`:
 * the hook records all else without them, and the hook of another version may need other files or none.
 */
const LIBRARIES = ['read-command.js', 'read-yaml.js', 'sqlite3.wasm', 'read-todos.js'];

interface Manifest {
  readonly version: string;
  readonly runtime: string;
}

/** Puts the hook, the AHP receiver and their launchers into the store, to be run by this process's runtime. */
export function installHook(machine: Machine): void {
  install(machine, machine.runtime);
}

/** Brings an installed hook up to date. A working runtime is kept, so that two editors do not take turns. */
export function refreshHook(machine: Machine): void {
  if (!PARTS.some((part) => hasPart(machine.store, part))) return;
  const { runtime } = readManifest(machine.store);
  install(machine, isProgram(runtime) ? runtime : machine.runtime);
}

/** Why the installed hook cannot run, if it cannot. */
export function hookProblem(machine: Machine): string | undefined {
  const { store } = machine;
  if (!PARTS.every((part) => hasPart(store, part))) {
    return `The hook is missing from ${store.bin}. Connect again to restore it.`;
  }
  if (!isProgram(readManifest(store).runtime) && !isOnPath('node', machine)) {
    return 'The program that ran the hook is gone, and node is not on the PATH. Connect again to repair it.';
  }
  return undefined;
}

function install({ store, bundles, home }: Machine, runtime: string): void {
  const installed = readManifest(store);
  const keepsNewer =
    isNewer(installed.version, ownVersion) &&
    PROGRAMS.every((program) => hasPart(store, bundleName(program)));
  if (keepsNewer && installed.runtime === runtime && PARTS.every((part) => hasPart(store, part))) return;

  const manifest = { type: 'commonjs', version: keepsNewer ? installed.version : ownVersion, runtime };
  const names = keepsNewer ? [] : [...LIBRARIES, ...PROGRAMS.map(bundleName)];
  try {
    const copies = names.map((name) => ({ name, code: readFileSync(join(bundles, name)) }));
    makePrivateFolder(store.bin);
    // An agent may call at any moment, so each part is written after the ones that it needs.
    updatePart(store, MANIFEST, `${JSON.stringify(manifest, null, 2)}\n`, 0o600);
    for (const { name, code } of copies) updatePart(store, name, code, 0o600);
    for (const program of PROGRAMS) {
      updatePart(store, program, posixLauncher(store, runtime, program), 0o700);
      updatePart(store, windowsLauncherName(program), windowsLauncher(home, runtime, program), 0o700);
    }
  } catch (error) {
    throw new Refusal(`Cannot install the hook in ${store.bin}: ${messageOf(error)}`, { cause: error });
  }
}

function hasPart(store: Store, part: string): boolean {
  return existsSync(join(store.bin, part));
}

function updatePart(store: Store, part: string, content: string | Buffer, mode: number): void {
  const file = join(store.bin, part);
  if (existsSync(file) && readFileSync(file).equals(Buffer.from(content))) return;
  writeAtomically(file, content, { mode });
}

function readManifest(store: Store): Manifest {
  const { version, runtime } = readOwnRecord(join(store.bin, MANIFEST));
  return {
    version: typeof version === 'string' ? version : '',
    runtime: typeof runtime === 'string' ? runtime : '',
  };
}

/** An extension's version is three numbers, with no pre-release suffix. */
function isNewer(version: string, than: string): boolean {
  return version.localeCompare(than, 'en', { numeric: true }) > 0;
}
