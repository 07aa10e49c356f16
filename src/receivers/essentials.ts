/** What of a received event may wait in the inbox: all that the ledger reads, in an event that is still valid. */
import type { AhpEvent, EventType, JsonObject, Message, ReportedError, Tool } from '../protocol/events';
import { SESSION_EXTENSION } from '../protocol/extensions';

/** The arguments that src/ledger/calls.ts reads. The others include the contents of files. */
const KEPT_ARGUMENTS = ['command', 'cmd', 'prompt', 'path', 'file_path', 'filePath', 'description'];

/** Makes a member's stand-in from its value, which the event's schema has vouched for. */
type Reduce = (value: never) => unknown;

const dropped = (): undefined => undefined;
const emptied = (): never[] => [];
const only = (object: JsonObject, keys: string[]): JsonObject =>
  Object.fromEntries(keys.map((key) => [key, object[key]]));
const overwritten =
  (members: JsonObject) =>
  (object: JsonObject): JsonObject => ({ ...object, ...members });

const silent = (message: Message): Message => ({ ...message, parts: [] });
const error = (reported: ReportedError): ReportedError => ({
  class: reported.class,
  message: reported.class,
});
const tool = (called: Tool): Tool => ({ ...called, input: only(called.input, KEPT_ARGUMENTS) });

const ON_EVERY_TYPE: Record<string, Reduce> = {
  items: emptied,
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
  'tool.permission.request': { tool, suggestions: emptied },
  'tool.permission.resolved': { tool },
  'tool.progress': { tool, partialOutput: silent },
  'tool.batch.after': {
    calls: (calls: { tool: Tool }[]) => calls.map((call) => ({ ...call, tool: tool(call.tool) })),
  },
  'context.compact.before': { instructions: dropped },
  'context.compact.after': { summary: emptied },
  'config.change.after': { change: overwritten({ mcpServers: undefined }) },
  'user.attention': { attention: overwritten({ message: [], title: [] }) },
  'user.elicitation.request': { elicitation: overwritten({ request: undefined }) },
  'user.elicitation.result': { elicitation: overwritten({ result: undefined }) },
  'user.message.inbound': { message: overwritten({ messages: [] }) },
  'user.message.outbound': { message: overwritten({ messages: [] }) },
};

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
  );
}
