import { Refusal } from '../refusal';

export type Fields = Readonly<Record<string, unknown>>;

/** The members of a JSON object; any other value has none. */
export function fieldsOf(value: unknown): Fields {
  return typeof value === 'object' && value !== null ? (value as Fields) : {};
}

/** A string that is not empty. */
export function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** The refusal goes to the hook's log, so it names the field and never quotes the payload. */
export function requiredText(fields: Fields, name: string): string {
  const text = textOf(fields[name]);
  if (text === undefined) {
    throw new Refusal(`The payload has no "${name}". The agent may have changed what it sends to hooks.`);
  }
  return text;
}
