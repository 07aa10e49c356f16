/** All that is particular to one agent, in the form that its `agent.ts` gives to `defineAgent`. */
import type { Caller } from '../../model/caller';
import type { Store } from '../../store/paths';
import type { Connector, Machine, Registration } from '../setup/connector';
import type { Subscription } from '../setup/hook-entries';
import { type Fields, fieldsOf } from './payload';
import type { Report } from './signal';
import { Tools, type ToolTable } from './tool-table';

/** `Event` is a row of the agent's table of events, and `EndReader` a value of its `tools.readAtEnd`. */
export interface AgentDefinition<Event extends EventSubscription, EndReader> extends AgentTraits {
  readonly tools: ToolTable<EndReader>;
  /** By the agent's name for each event. `connect` subscribes to all of them, in this order. */
  readonly events: Readonly<Record<string, Event>>;
  /** Turns one payload into a report for each session that it concerns, through its event's row. */
  readonly translate: (input: AdapterInput<Event, EndReader>) => Report[] | Promise<Report[]>;
}

interface AgentTraits {
  /** Its name on the command line, the hook's argument, and its key in `registry.ts`. */
  readonly name: string;
  readonly title: string;
  /** The `source` of its events. Use that of AHP's own adapter, if any, so that a session reported twice is one. */
  readonly source: string;
  /** The environment variables that its code reads in the hook, besides `HOME`. The resident recorder gets no others. */
  readonly variables?: readonly string[];
  /** Reads the variables by which the agent's shell names its session to the programs that it starts. */
  readonly shellMarkers?: (context: AdapterContext) => ShellMarker[];
  /** For an agent whose hook other agents run too. False spares the hook from loading them to ask. */
  readonly mayBeFromAnotherAgent?: (payload: Fields, env: NodeJS.ProcessEnv) => boolean;
  /** For an agent whose payloads PowerShell may garble on their way. Returns nothing for another agent's. */
  readonly restorePayload?: (text: string, env: NodeJS.ProcessEnv) => Fields | undefined;
  readonly borrowedHooks?: BorrowedHooks;
  /** Loads `./connect`, which the hook's bundle leaves out. Missing for an agent with `connectedThrough`. */
  readonly connector?: () => AgentConnector;
  /** The name of the agent whose connection records this one too. */
  readonly connectedThrough?: string;
}

/** How `connect` subscribes to an event. */
export interface EventSubscription {
  /** The tools whose calls start the hook. Without a matcher, all do. */
  readonly matcher?: 'watched' | 'watched-or-read-at-end';
  /** Replaces the usual timeout. Only an agent whose hooks have a `timeout` in seconds can use this. */
  readonly timeoutSeconds?: number;
  /** The first version that knows the event. It counts only if the connector has `versionRules`. */
  readonly since?: string;
  /** A later version than that, before which the event would only mislead. */
  readonly usefulSince?: string;
}

export interface AdapterContext {
  /** The definition's. */
  readonly source: string;
  readonly env: NodeJS.ProcessEnv;
  /** For notes between hook runs, and for pairing calls. */
  readonly store: Store;
}

/** One payload, with what its adapter needs of the agent's definition. */
export interface AdapterInput<Event, EndReader> extends AdapterContext {
  readonly payload: Fields;
  /** Ask it for the hook's parent and folder. `process` may be the resident recorder. */
  readonly caller: Caller;
  /** The milliseconds that remain of the hook's time budget. */
  readonly timeLeft: () => number;
  readonly tools: Tools<EndReader>;
  readonly events: ReadonlyMap<string, Event>;
}

/** Variables are inherited and may be stale, so a marker counts only while its session has a command running. */
export interface ShellMarker {
  session: string | undefined;
  /** The subagent and the call, where the shell knows them. */
  agent?: string;
  call?: string;
}

/** For an agent that also runs the hooks that were installed for other agents, and sends them its own payloads. */
export interface BorrowedHooks {
  /** The names of those agents. */
  readonly of: readonly string[];
  /** The last agent in the registry that recognizes a payload gets it. `hook` is the name of the hook that it came to. */
  readonly recognizes: (
    payload: Fields,
    arrival: Omit<AdapterContext, 'source'> & { hook: string },
  ) => boolean;
  /** True if a borrowed hook is to record nothing, because the agent's own hook gets the same events. */
  readonly areRedundant?: (env: NodeJS.ProcessEnv) => boolean;
}

/** What an agent's `connect.ts` exports. */
export interface AgentConnector extends Pick<
  Connector,
  'advice' | 'isInstalled' | 'isSlowToRead' | 'tried' | 'versionRules'
> {
  /** Only reads. Throws a `Refusal` if the configuration cannot be edited safely. */
  readRegistration(machine: Machine, hook: HookToInstall): Registration;
  /** Missing for an agent that no command can resume. */
  readonly resume?: ResumeCommand;
}

export type ResumingMachine = Pick<Machine, 'home' | 'env' | 'platform'>;

/** How a session is continued in a terminal. No id or prompt may be taken for an option, whatever it begins with. */
export interface ResumeCommand {
  /** Its name on the PATH. */
  readonly program: string;
  /** The agent finds a session from its project's folder, and not from a folder that the session has moved to. */
  readonly startsInProject?: boolean;
  sessionArgs(id: string): string[];
  /**
   * They follow `sessionArgs`, and the prompt has to be in the last one. Missing for an agent that takes no prompt
   * together with a session. `installedVersion` may run the program.
   */
  promptArgs?(
    prompt: string,
    installedVersion: () => Promise<string | undefined>,
  ): string[] | Promise<string[]>;
  /** Why a prompt is not safe on this machine, in words that follow the agent's title. */
  whyNoPrompt?(machine: ResumingMachine): string | undefined;
  /** Why the program cannot resume this session, if it can resume only some. */
  whyNot?(id: string): string | undefined;
}

export interface HookToInstall {
  /** The hook's argument. */
  readonly name: string;
  readonly subscriptions: readonly Subscription[];
  readonly harmfulEvents?: readonly string[];
}

export interface Agent<EndReader = unknown> extends AgentTraits {
  readonly tools: Tools<EndReader>;
  readonly events: ReadonlyMap<string, EventSubscription>;
  translate(
    payload: unknown,
    context: Pick<AdapterInput<never, never>, 'caller' | 'env' | 'store' | 'timeLeft'>,
  ): Report[] | Promise<Report[]>;
}

/** A connection whose events arrive as AHP at the receiver, from any source, and never pass through the hook. */
export type ConnectionWithoutAdapter = Required<Pick<AgentTraits, 'name' | 'title' | 'connector'>>;

export function defineAgent<Event extends EventSubscription, EndReader = never>(
  definition: AgentDefinition<Event, EndReader>,
): Agent<EndReader> {
  const { source, translate } = definition;
  const tools = new Tools(definition.tools);
  const events = new Map(Object.entries(definition.events));
  return {
    ...definition,
    tools,
    events,
    translate: (payload, context) =>
      translate({ ...context, payload: fieldsOf(payload), source, tools, events }),
  };
}
