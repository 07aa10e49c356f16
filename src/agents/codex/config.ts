import { parse, TomlError } from 'smol-toml';
import { Refusal } from '../../model/refusal';
import type { Fields } from '../kit/payload';
import { readSettings } from '../setup/settings-file';

/** We never write `config.toml`, so a problem with it keeps nobody from connecting or disconnecting. */
export function readConfig(file: string): { config: Fields } | { problem: string } {
  try {
    return { config: parse(readSettings(file) ?? '', { integersAsBigInt: 'asNeeded' }) };
  } catch (error) {
    if (error instanceof Refusal) return { problem: error.message };
    if (!(error instanceof TomlError)) throw error;
    // The parser's own message quotes the lines around it, which may hold a key.
    return { problem: `${file}, line ${error.line}: this is not valid TOML. Codex cannot start with it.` };
  }
}
