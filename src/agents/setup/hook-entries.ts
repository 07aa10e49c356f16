// Our entries in the `hooks` object that most agents share: { "hooks": { "<event>": [ <entry>, … ] } }.
import { isDeepStrictEqual } from 'node:util';
import { getNodePath, getNodeValue, type Node } from 'jsonc-parser';
import { childrenOf, type JsonDocument, keyOf, memberOf } from './json-document';

export interface Subscription {
  readonly event: string;
  readonly matcher?: string;
  /** Members that differ from the common handler's. */
  readonly handler?: HookEntries['handler'];
}

export interface HookEntries {
  /** A `grouped` entry is `{ matcher, hooks: [handler] }`. A `flat` one is the handler itself. */
  readonly layout: 'grouped' | 'flat';
  readonly subscriptions: readonly Subscription[];
  readonly handler: Readonly<Record<string, string | number | boolean>>;
  isOurs(command: string): boolean;
}

/** The user's own empty containers, by path, each with the blank text between its brackets. */
export type EmptyContainers = Readonly<Record<string, string>>;

/** One handler of ours, as it stands in the document. */
interface Found {
  readonly event: string;
  readonly matcher: unknown;
  readonly handler: Node;
  /** The entry around it, unless that also holds something of the user's. */
  readonly ownEntry: Node | undefined;
}

export function refuseWrongShape(document: JsonDocument, { subscriptions }: HookEntries): void {
  const hooks = memberOf(document.root, 'hooks');
  if (hooks && hooks.type !== 'object') throw document.refusal(hooks.offset, '"hooks" must be an object');
  for (const { event } of subscriptions) {
    const list = memberOf(hooks, event);
    if (list && list.type !== 'array')
      throw document.refusal(list.offset, `"hooks.${event}" must be an array`);
  }
}

export function hasEntries(document: JsonDocument, entries: HookEntries): boolean {
  return findOurs(document, entries).length > 0;
}

export function emptyContainersOf(document: JsonDocument, { subscriptions }: HookEntries): EmptyContainers {
  const hooks = memberOf(document.root, 'hooks');
  return emptyOnesOf(document, [
    document.root,
    hooks,
    ...subscriptions.map(({ event }) => memberOf(hooks, event)),
  ]);
}

export function emptyOnesOf(document: JsonDocument, containers: (Node | undefined)[]): EmptyContainers {
  return Object.fromEntries(
    containers.flatMap((node) =>
      node?.children?.length === 0 ? [[pathOf(node), document.inside(node)]] : [],
    ),
  );
}

/** Leaves exactly one current handler of ours for each subscription. */
export function withEntries(
  original: JsonDocument,
  entries: HookEntries,
  kept: EmptyContainers,
): JsonDocument {
  const subscribed = entries.subscriptions.reduce(
    (document, subscription) => subscribe(document, entries, subscription),
    original,
  );
  return removeWhile(subscribed, kept, (document) => findSurplus(document, entries)[0]);
}

export function withoutEntries(
  original: JsonDocument,
  entries: HookEntries,
  kept: EmptyContainers,
): JsonDocument {
  return removeWhile(original, kept, (document) => findOurs(document, entries).at(-1));
}

/** Updates in place or appends, and never inserts: Codex approves each hook under its position. */
function subscribe(document: JsonDocument, entries: HookEntries, subscription: Subscription): JsonDocument {
  const { event, matcher } = subscription;
  const grouped = entries.layout === 'grouped';
  const own = { ...entries.handler, ...subscription.handler };
  const entry = grouped ? { matcher, hooks: [own] } : { ...own, matcher };

  const current = findOurs(document, entries).find((found) => serves(found, subscription));
  if (current) {
    const handler = grouped ? own : entry;
    return holds(current.handler, handler) ? document : document.replace(current.handler, handler);
  }
  const outdated = findSurplus(document, entries).find((found) => found.event === event && found.ownEntry);
  if (outdated?.ownEntry) return document.replace(outdated.ownEntry, entry);

  const hooks = memberOf(document.root, 'hooks');
  if (!hooks) return document.append(document.root, { [event]: [entry] }, 'hooks');
  const list = memberOf(hooks, event);
  return list ? document.append(list, entry) : document.append(hooks, [entry], event);
}

function findOurs(document: JsonDocument, entries: HookEntries): Found[] {
  const isOurs = (handler: Node): boolean => {
    const command: unknown = memberOf(handler, 'command')?.value;
    return typeof command === 'string' && entries.isOurs(command);
  };
  return childrenOf(memberOf(document.root, 'hooks')).flatMap((property) =>
    childrenOf(childrenOf(property)[1]).flatMap((entry) => {
      const flat = entries.layout === 'flat';
      const handlers = flat ? [entry] : childrenOf(memberOf(entry, 'hooks'));
      const isWhollyOurs = flat || (handlers.length === 1 && childrenOf(entry).every(isGroupMember));
      return handlers.filter(isOurs).map((handler): Found => ({
        event: keyOf(property),
        matcher: memberOf(entry, 'matcher')?.value,
        handler,
        ownEntry: isWhollyOurs ? entry : undefined,
      }));
    }),
  );
}

function isGroupMember(property: Node): boolean {
  return ['matcher', 'hooks'].includes(keyOf(property));
}

/** Handlers of ours that serve no subscription, or serve one a second time. */
function findSurplus(document: JsonDocument, entries: HookEntries): Found[] {
  const ours = findOurs(document, entries);
  const needed = entries.subscriptions.map((subscription) =>
    ours.find((found) => serves(found, subscription)),
  );
  return ours.filter((found) => !needed.includes(found));
}

function serves(found: Found, { event, matcher }: Subscription): boolean {
  return found.event === event && found.matcher === matcher;
}

/** Compares without regard to the order of keys, which agents change when they save their settings. */
function holds(node: Node, expected: object): boolean {
  return isDeepStrictEqual(
    { ...(getNodeValue(node) as object) },
    Object.fromEntries(Object.entries(expected).filter(([, value]) => value !== undefined)),
  );
}

function removeWhile(
  original: JsonDocument,
  kept: EmptyContainers,
  next: (document: JsonDocument) => Found | undefined,
): JsonDocument {
  let document = original;
  for (let found = next(document); found; found = next(document)) {
    document = found.ownEntry ? prune(document, found.ownEntry, kept) : document.remove(found.handler);
  }
  return document;
}

/** Removes a value and each container that this empties, up to one that the user had. */
export function prune(document: JsonDocument, value: Node, kept: EmptyContainers): JsonDocument {
  const container = value.parent?.type === 'property' ? value.parent.parent : value.parent;
  if (!container) return document.fill(value, '');
  if (childrenOf(container).length > 1) return document.remove(value);
  const inside = kept[pathOf(container)];
  return inside === undefined ? prune(document, container, kept) : document.fill(container, inside);
}

function pathOf(node: Node): string {
  return `/${getNodePath(node).join('/')}`;
}
