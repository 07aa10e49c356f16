/** Every state of the draft calls itself "draft", so only an invalid event's shape tells that it is an older one. */
import type { JsonObject } from './events';
import { isObject } from './json-value';
import type { Finding } from './problem';
import { at } from './sentences';

export function findOlderShape(event: JsonObject, base: string): Finding | undefined {
  for (const [pointer, difference] of olderShapes(event)) {
    return at(base + pointer, 'older-draft', `this is the shape of an older AHP draft; ${difference}`);
  }
  return undefined;
}

function* olderShapes(event: JsonObject): Generator<[pointer: string, difference: string]> {
  const { type, tool, manifest } = event;
  if (type === 'tool.error') yield ['/type', 'a failed call is now "tool.after" with the outcome "error"'];
  if (isObject(tool) && 'callId' in tool) yield ['/tool/callId', 'the id of a call is now "call.id"'];
  if (isObject(tool) && 'output' in tool) yield ['/tool/output', 'the output of a call is now in "items"'];
  if (isObject(manifest) && Array.isArray(manifest.authentication)) {
    const index = manifest.authentication.findIndex((name) => name === 'mtls' || name === 'workload');
    if (index >= 0) yield [`/manifest/authentication/${index}`, 'only "bearer" and "oauth" remain'];
  }
  for (const [pointer, part] of partsOf(event)) {
    if ('ref' in part && !('kind' in part)) {
      yield [pointer, 'a snapshot is now a content part, not a bare reference'];
    } else if ('role' in part && 'kind' in part) {
      yield [`${pointer}/role`, 'a role now belongs to a message, which holds its content in "parts"'];
    } else if (isObject(part.body) && 'sha256' in part.body) {
      yield [`${pointer}/body`, 'text is now inline, and the body of an attachment has only "ref"'];
    } else if (isObject(part.body) && part.kind === 'text') {
      yield [`${pointer}/body`, 'text is now inline in "text" and never uploaded'];
    }
  }
}

function* partsOf(event: JsonObject): Generator<[string, JsonObject]> {
  for (const [pointer, item] of objectsIn(event.items, '/items')) {
    yield [pointer, item];
    yield* objectsIn(item.parts, `${pointer}/parts`);
  }
  for (const list of ['changes', 'fileChanges']) {
    for (const [pointer, { before, after }] of objectsIn(event[list], `/${list}`)) {
      if (isObject(before)) yield [`${pointer}/before`, before];
      if (isObject(after)) yield [`${pointer}/after`, after];
    }
  }
}

function* objectsIn(list: unknown, pointer: string): Generator<[string, JsonObject]> {
  if (!Array.isArray(list)) return;
  for (const [index, item] of list.entries()) {
    if (isObject(item)) yield [`${pointer}/${index}`, item];
  }
}
