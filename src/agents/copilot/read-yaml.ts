/** The YAML parser is as large as the whole hook, so this file is a bundle of its own, which is loaded when needed. */
import { parse } from 'yaml';

/** Every scalar but null comes out as text, so that the name `1.10` stays as it was written. Throws for broken YAML. */
export function readYaml(text: string): unknown {
  return parse(text, { schema: 'failsafe', customTags: ['null'], logLevel: 'error' });
}
