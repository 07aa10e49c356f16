/** Reads single-line settings out of Codex's `config.toml`, which we never write. */
import { readSettings } from '../setup/settings-file';

const WORD = String.raw`"(?:[^"\\]|\\.)*"|'[^']*'|[\w-]+`;
const KEY = String.raw`(?:${WORD})(?:\s*\.\s*(?:${WORD}))*`;
const TABLE = new RegExp(String.raw`^\s*\[+\s*(${KEY})\s*\]`);
const SETTING = new RegExp(String.raw`^\s*(${KEY})\s*=\s*(${WORD})`);

/** A setting's value as text, such as `false`, by the parts of its key. */
export type Config = (...key: string[]) => string | undefined;

export function readConfig(file: string): Config {
  const settings = new Map<string, string | undefined>();
  let table: string[] = [];
  for (const line of (readSettings(file) ?? '').split('\n')) {
    const [, name] = TABLE.exec(line) ?? [];
    const [, key, value = ''] = SETTING.exec(line) ?? [];
    if (name !== undefined) table = wordsOf(name);
    else if (key !== undefined) settings.set(JSON.stringify([...table, ...wordsOf(key)]), wordsOf(value)[0]);
  }
  return (...key) => settings.get(JSON.stringify(key));
}

function wordsOf(text: string): string[] {
  return [...text.matchAll(new RegExp(WORD, 'g'))].map(([word]) => {
    if (word.startsWith('"')) return word.slice(1, -1).replace(/\\(["\\])/g, '$1');
    return word.startsWith("'") ? word.slice(1, -1) : word;
  });
}
