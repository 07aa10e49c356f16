import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { version as ownVersion } from '../../../package.json';
import { messageOf, Refusal } from '../../refusal';
import { writeAtomically } from '../../store/atomic-file';
import { makePrivateFolder, type Store } from '../../store/paths';
import type { Machine } from './connector';
import { POSIX_LAUNCHER, WINDOWS_LAUNCHER } from './hook-command';
import { HOOK_BUNDLE, posixLauncher, windowsLauncher } from './launchers';
import { readOwnRecord } from './own-record';
import { isOnPath, isProgram } from './programs';

/** Records the copy's version and runtime, and keeps it CommonJS whatever package lies above the store. */
const MANIFEST = 'package.json';

const PARTS = [MANIFEST, HOOK_BUNDLE, POSIX_LAUNCHER, WINDOWS_LAUNCHER];

interface Manifest {
  readonly version: string;
  readonly runtime: string;
}

/** Puts the hook and its launchers into the store, to be run by this process's runtime. */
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
  const keepsNewer = isNewer(installed.version, ownVersion) && hasPart(store, HOOK_BUNDLE);
  if (keepsNewer && installed.runtime === runtime && PARTS.every((part) => hasPart(store, part))) return;

  const manifest = { type: 'commonjs', version: keepsNewer ? installed.version : ownVersion, runtime };
  try {
    const bundle = keepsNewer ? undefined : readFileSync(join(bundles, HOOK_BUNDLE));
    makePrivateFolder(store.bin);
    // An agent may call at any moment, so each part is written after the ones that it needs.
    updatePart(store, MANIFEST, `${JSON.stringify(manifest, null, 2)}\n`, 0o600);
    if (bundle) updatePart(store, HOOK_BUNDLE, bundle, 0o600);
    updatePart(store, POSIX_LAUNCHER, posixLauncher(store, runtime), 0o700);
    updatePart(store, WINDOWS_LAUNCHER, windowsLauncher(home, runtime), 0o700);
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
