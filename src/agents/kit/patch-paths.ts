import { resolve } from 'node:path';
import type { CallDetails } from './signal';

/** Patch parsers accept a header with spaces before it. A context line that looks like a header only adds a path to watch. */
const HEADER = /^\s*\*\*\* (Add File|Update File|Delete File|Move to):(.*)$/;

export interface PatchPaths {
  paths: string[];
  /** Where each moved file came from, by its new path. */
  moves: Record<string, string>;
}

/** The files that a patch in the `*** Begin Patch` format names. */
export function pathsOfPatch(patch: string, cwd: string): PatchPaths {
  const found: PatchPaths = { paths: [], moves: {} };
  for (const line of patch.split(/\r?\n/)) {
    const [, header, name = ''] = HEADER.exec(line) ?? [];
    if (name.trim() === '') continue;
    const [path, previous] = [resolve(cwd, name.trim()), found.paths.at(-1)];
    if (header === 'Move to' && previous !== undefined && previous !== path) found.moves[path] = previous;
    found.paths.push(path);
  }
  return found;
}

/** The agent may understand a patch in which we find no path, so such a call is watched like an unknown tool's. */
export function describePatch(patch: string, cwd: string): CallDetails {
  const found = pathsOfPatch(patch, cwd);
  return found.paths.length > 0 ? { kind: 'edit', ...found } : { kind: 'other' };
}
