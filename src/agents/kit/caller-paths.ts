/**
 * A relative path in a payload or a variable starts at the caller's folder, but the resident recorder runs in another.
 * So these are made absolute before any adapter sees them. A tool's own paths start at one of them in turn.
 */
import { resolve } from 'node:path';

/** The names of a payload's own fields that hold a folder, a transcript, or a list of folders. */
const PATH_FIELD = /(^|_)cwd$|transcript_?path$|^(workspace_?roots|directory|worktree)$/i;
/** Git's variables are left to git, which reads them in the checkout. */
const PATH_VARIABLE = /^(?!GIT_)(\w+_(DIR|HOME|FILE)|HOME|TEMP|TMP)$/;
/** Empty, absolute on any system, or a URI. */
const NOT_RELATIVE = /^\s*($|[\\/]|[a-z][\w+.-]*:)/i;

export const payloadFrom = (folder: string, payload: unknown): unknown =>
  typeof payload === 'object' && payload !== null && !Array.isArray(payload)
    ? withAbsolutePaths(folder, payload, PATH_FIELD)
    : payload;

export const variablesFrom = (folder: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
  withAbsolutePaths(folder, env, PATH_VARIABLE);

function withAbsolutePaths<Values extends object>(folder: string, values: Values, names: RegExp): Values {
  const absolute = (value: unknown): unknown =>
    typeof value === 'string' && !NOT_RELATIVE.test(value) ? resolve(folder, value) : value;
  const changed = Object.entries(values).flatMap(([name, value]: [string, unknown]) => {
    if (!names.test(name)) return [];
    const path = Array.isArray(value) ? value.map(absolute) : absolute(value);
    return path === value ? [] : [[name, path] as const];
  });
  // A copy of `process.env` would not ignore the case of names, as it must on Windows.
  return changed.length === 0 ? values : { ...values, ...Object.fromEntries(changed) };
}
