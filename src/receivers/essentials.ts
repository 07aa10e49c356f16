/** What of a received event may wait in the inbox: all that the ledger reads, in an event that is still valid. */
import type { AhpEvent, EventType, JsonObject, Message, Part, ReportedError, Tool } from '../protocol/events';
import { SESSION_EXTENSION } from '../protocol/extensions';
import { COMMAND_ARGUMENTS, DETAIL_ARGUMENTS } from '../protocol/kept-arguments';

/** Makes a member's stand-in from its value, which the event's schema has vouched for. */
type Reduce = (value: never) => unknown;

const dropped = (): undefined => undefined;
const emptied = (): never[] => [];
const only = (object: JsonObject, keys: string[]): JsonObject =>
  Object.fromEntries(keys.map((key) => [key, object[key]]));
const overwritten =
  (members: JsonObject) =>
  (object: JsonObject): JsonObject => ({ ...object, ...members });

/** An upload is erased with the session whose event names it, so the part that does stays. */
const isUpload = (part: Part): boolean => part.body !== undefined;
const silent = (message: Message): Message => ({ ...message, parts: message.parts.filter(isUpload) });
const uploadsOf = (items: (Message | Part)[]): (Message | Part)[] =>
  items.flatMap<Message | Part>((item) => {
    if ('parts' in item) return item.parts.some(isUpload) ? silent(item) : [];
    return isUpload(item) ? item : [];
  });
const message = (sent: { messages: Message[] }): JsonObject => ({
  ...sent,
  messages: uploadsOf(sent.messages),
});
const error = (reported: ReportedError): ReportedError => ({
  class: reported.class,
  message: reported.class,
});
/** How an MCP server was reached goes too: its address or arguments may hold a key. */
const nameOnly = ({ name }: Tool): Tool => ({ name, input: {}, origin: 'native' });
const tool = (called: Tool): Tool => ({
  ...nameOnly(called),
  input: only(called.input, [...COMMAND_ARGUMENTS, ...DETAIL_ARGUMENTS]),
});

const ON_EVERY_TYPE: Record<string, Reduce> = {
  items: uploadsOf,
  native: dropped,
  extensions: (extensions: JsonObject) => only(extensions, [SESSION_EXTENSION]),
};

const BY_TYPE: Partial<Record<EventType, Record<string, Reduce>>> = {
  'turn.start': {
    items: (items: Message[]) => items.map((item) => (item.role === 'user' ? item : silent(item))),
  },
  'turn.progress': { delta: silent },
  'turn.end': { error },
  'model.request.before': { params: () => ({}) },
  'model.error': { error },
  'tool.before': { tool },
  'tool.after': { tool, error },
  'tool.permission.request': { tool: nameOnly, suggestions: emptied },
  'tool.permission.resolved': { tool: nameOnly },
  'tool.progress': { tool: nameOnly, partialOutput: silent },
  'tool.batch.after': {
    calls: (calls: { tool: Tool }[]) => calls.map((call) => ({ ...call, tool: nameOnly(call.tool) })),
  },
  'context.compact.before': { instructions: dropped },
  'context.compact.after': { summary: emptied },
  'config.change.after': { change: overwritten({ mcpServers: undefined }) },
  'user.attention': { attention: overwritten({ message: [], title: [] }) },
  'user.elicitation.request': { elicitation: overwritten({ request: undefined }) },
  'user.elicitation.result': { elicitation: overwritten({ result: undefined }) },
  'user.message.inbound': { message },
  'user.message.outbound': { message },
};

/** A number too large to parse would be written as null, and a task's update could then look like a no-op. */
const finite = (_key: string, value: unknown): unknown =>
  value === Infinity || value === -Infinity ? Math.sign(value) * Number.MAX_VALUE : value;

/** One line for the inbox. An event stays bare or wrapped as it came, so that later problems point at the same place. */
export function essentialsOf(event: AhpEvent, isBare: boolean): string {
  const kept: JsonObject = { ...event };
  for (const [member, reduce] of Object.entries({ ...ON_EVERY_TYPE, ...BY_TYPE[event.type] })) {
    if (member in kept) kept[member] = reduce(kept[member] as never);
  }
  return JSON.stringify(
    isBare
      ? kept
      : { jsonrpc: '2.0', method: 'hooks/observe', params: { protocolVersion: 'draft', event: kept } },
    finite,
  );
}
