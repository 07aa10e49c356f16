/** The settings of git that decide how a file on disk differs from its blob. */
import { resolve } from 'node:path';
import { isSet, readAttributes } from './attributes';
import type { Git } from './git';

export interface GitSettings {
  /** The configuration files that the settings came from, included files too. */
  sources: string[];
  /** The names of the conversion filters that have a program. */
  filters: string[];
  text(name: string): string | undefined;
  isOn(name: string, byDefault?: boolean): boolean;
}

export function readGitSettings(git: Git): GitSettings {
  const records = git.records(['config', '-z', '--list', '--show-origin']);
  const sources = new Set<string>();
  const values = new Map<string, string>();
  records.forEach((record, at) => {
    if (at % 2 === 1) {
      const [name = '', value = 'true'] = record.split('\n');
      values.set(name, value);
    } else if (record.startsWith('file:')) sources.add(resolve(git.root, record.slice('file:'.length)));
  });
  const filters = [...values.keys()].flatMap(
    (name) => /^filter\.(.+)\.(clean|process)$/.exec(name)?.[1] ?? [],
  );
  return {
    sources: [...sources],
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
