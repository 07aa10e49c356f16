import type { JsonObject } from './events';

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Key order makes no difference and array order does. */
export function isSameJson(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, index) => isSameJson(item, b[index]));
  }
  if (isObject(a) && isObject(b)) return Object.keys(a).length === Object.keys(b).length && hasAllOf(a, b);
  // Parsing rounds such numbers, so two that differ may have become one.
  if (typeof a === 'number' && Math.abs(a) > Number.MAX_SAFE_INTEGER) return false;
  return a === b;
}

export function hasAllOf(whole: JsonObject, part: JsonObject): boolean {
  return Object.keys(part).every((key) => Object.hasOwn(whole, key) && isSameJson(whole[key], part[key]));
}
