/** The settings of git that decide how a file on disk differs from its blob. */
import { dirname, join, resolve } from 'node:path';
import { isSet, readAttributes } from './attributes';
import type { Git } from './git';

export interface GitSettings {
  /** The configuration files that the settings came from, included files too. */
  sources: string[];
  /** The files that those include, whether or not they exist. */
  includes: string[];
  /** The names of the conversion filters that have a program. */
  filters: string[];
  text(name: string): string | undefined;
  isOn(name: string, byDefault?: boolean): boolean;
}

const withHome = ({ rules }: Git, path: string): string => path.replace(/^~/, () => rules.home);

/** One of the files in the user's folder for git, or the file that a setting names in its place. */
export function userGitFile(git: Git, name: string, setting?: string): string {
  const { home, env } = git.rules;
  const byDefault = join(env.XDG_CONFIG_HOME || join(home, '.config'), 'git', name);
  return resolve(git.root, setting === undefined ? byDefault : withHome(git, setting));
}

export function readGitSettings(git: Git): GitSettings {
  const records = git.records(['config', '-z', '--list', '--show-origin']);
  const sources = new Set<string>();
  const values = new Map<string, string>();
  const includes: string[] = [];
  let source = git.root;
  records.forEach((record, at) => {
    if (at % 2 === 1) {
      const [name = '', value = 'true'] = record.split('\n');
      values.set(name, value);
      if (/^include(if\..*)?\.path$/.test(name))
        includes.push(resolve(dirname(source), withHome(git, value)));
    } else if (record.startsWith('file:')) {
      source = resolve(git.root, record.slice('file:'.length));
      sources.add(source);
    }
  });
  const filters = [...values.keys()].flatMap(
    (name) => /^filter\.(.+)\.(clean|process)$/.exec(name)?.[1] ?? [],
  );
  return {
    sources: [...sources],
    includes,
    filters: [...new Set(filters)],
    text: (name) => values.get(name),
    isOn: (name, byDefault = false) => !/^(false|no|off|0|)$/i.test(values.get(name) ?? String(byDefault)),
  };
}

/**
 * The files among `names` that git converts in more than their line endings, each with the value of the attribute that
 * says so.
 */
export function filteredFiles(git: Git, names: string[]): Map<string, string> {
  const files = new Map<string, string>();
  readAttributes(git, names, ['filter', 'ident', 'working-tree-encoding']).forEach((values, at) => {
    const value = values.findLast(isSet);
    if (value !== undefined) files.set(names[at] ?? '', value);
  });
  return files;
}
