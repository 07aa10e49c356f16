import type { DefinedError as SchemaError } from 'ajv';
import { firstError, loadAllErrors, type SchemaName } from './generated/validators';
import { isObject } from './json-value';
import { MAX_PROBLEMS } from './limits';
import { childPointer } from './pointer';
import type { Finding } from './problem';
import { at, atKey, describe, expectation, looksLike, quote } from './sentences';

/** Collecting all errors is quadratic in their number, so a larger value gets only its first. */
const MAX_EXPLAINED_VALUES = 1000;

const TYPE_NAMES: Record<string, string> = {
  string: 'a string',
  integer: 'an integer',
  number: 'a number',
  boolean: 'true or false',
  object: 'an object',
  array: 'an array',
  null: 'null',
};

interface Explanation extends Finding {
  /** The pointer of the key that is missing, or that a misspelled key stands for. */
  missing?: string;
}

/** `base` is the pointer of `value` within its message. */
export function checkSchema(name: SchemaName, value: unknown, base: string): Finding[] {
  try {
    if (firstError[name](value)) return [];
    return withoutCascade(
      errorsOf(name, value).flatMap((error) => explain(error, base + error.instancePath)),
    );
  } catch (error) {
    // The patterns of URIs and extension names run out of stack on megabytes of text.
    if (error instanceof RangeError)
      return [at(base, 'too-large', 'a URI or a name is too long to be checked')];
    throw error;
  }
}

function errorsOf(name: SchemaName, value: unknown): SchemaError[] {
  const isSmall = countValues(value) <= MAX_EXPLAINED_VALUES;
  const validate = isSmall ? loadAllErrors()[name] : firstError[name];
  validate(value);
  return (validate.errors ?? []) as SchemaError[];
}

function countValues(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 1;
  let count = 1;
  for (const member of Array.isArray(value) ? value : Object.values(value)) {
    count += countValues(member);
    if (count > MAX_EXPLAINED_VALUES) break;
  }
  return count;
}

/** In schema/, a `description` beside a keyword is the reason for it, worded to end a sentence. */
function explain(error: SchemaError, pointer: string): Explanation[] {
  const { keyword, params, data, parentSchema, propertyName } = error;
  const description: unknown = parentSchema?.description;
  const reason = typeof description === 'string' ? `; ${description}` : '';
  if (propertyName !== undefined) {
    return [
      atKey(pointer, propertyName, 'forbidden-key', `key ${quote(propertyName)} is not allowed${reason}`),
    ];
  }
  switch (keyword) {
    case 'if':
    case 'propertyNames':
      // These only say that something within them failed, which has its own error.
      return [];
    case 'additionalProperties':
      return [unknownKey(error, pointer, params.additionalProperty)];
    case 'required':
      return [missingKey(error, pointer, params.missingProperty, reason)];
    case 'dependentRequired':
      return [
        missingKey(
          error,
          pointer,
          params.missingProperty,
          `; it comes together with ${quote(params.property)}`,
        ),
      ];
    case 'type': {
      const expected = [params.type].flat().map((type: string) => TYPE_NAMES[type]);
      return [at(pointer, 'wrong-type', `expected ${expected.join(' or ')}, found ${describe(data)}`)];
    }
    case 'enum':
      return [
        invalid(pointer, `${describe(data)} is not allowed here${expectation(data, params.allowedValues)}`),
      ];
    case 'const':
      return [
        invalid(pointer, `expected ${describe(params.allowedValue)}, found ${describe(data)}${reason}`),
      ];
    case 'minLength':
    case 'minItems':
    case 'minProperties':
      return [invalid(pointer, 'must not be empty')];
    case 'maxItems':
      return [invalid(pointer, `must be empty${reason}`)];
    case 'minimum':
      return [invalid(pointer, `must be at least ${params.limit}, found ${describe(data)}`)];
    case 'uniqueItems':
      return [invalid(pointer, 'must not list the same item twice')];
    default:
      return [invalid(pointer, `${describe(data)} is not valid${reason}`)];
  }
}

function knownKeys({ parentSchema }: SchemaError): string[] {
  const properties: unknown = parentSchema?.properties;
  return isObject(properties) ? Object.keys(properties) : [];
}

function presentKeys({ data }: SchemaError): string[] {
  return isObject(data) ? Object.keys(data) : [];
}

function unknownKey(error: SchemaError, pointer: string, key: string): Explanation {
  const meant = knownKeys(error).find((name) => looksLike(key, name) && !presentKeys(error).includes(name));
  if (meant !== undefined) return misspelledKey(pointer, key, meant);
  return atKey(pointer, key, 'unknown-key', `unknown key ${quote(key)}`);
}

function missingKey(error: SchemaError, pointer: string, name: string, reason: string): Explanation {
  const written = presentKeys(error).find((key) => looksLike(key, name) && !knownKeys(error).includes(key));
  if (written !== undefined) return misspelledKey(pointer, written, name);
  return {
    ...at(pointer, 'missing-key', `missing key ${quote(name)}${reason}`),
    missing: childPointer(pointer, name),
  };
}

function misspelledKey(pointer: string, key: string, meant: string): Explanation {
  const text = `unknown key ${quote(key)}; did you mean ${quote(meant)}?`;
  return { ...atKey(pointer, key, 'unknown-key', text), missing: childPointer(pointer, meant) };
}

/** One problem for each place, and none from within a place that is wrong as a whole. */
function withoutCascade(explanations: Explanation[]): Finding[] {
  const kept = new Map<string, Finding>();
  const wrongAsWhole = explanations.filter(({ rule }) => rule === 'forbidden-key' || rule === 'unknown-key');
  for (const { missing, ...finding } of explanations) {
    const place = missing ?? finding.pointer;
    if (kept.has(place) || wrongAsWhole.some(({ pointer }) => place.startsWith(`${pointer}/`))) continue;
    if (kept.set(place, finding).size === MAX_PROBLEMS) break;
  }
  return [...kept.values()];
}

function invalid(pointer: string, text: string): Finding {
  return at(pointer, 'invalid-value', text);
}
