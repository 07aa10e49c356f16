import { parse } from 'node:path';
import { Refusal } from '../../model/refusal';
import type { AdapterInput, EventSubscription } from '../kit/define-agent';
import { changedPayload, type Fields, fieldsOf, requiredText, textOf } from '../kit/payload';
import type { Report, Signal } from '../kit/signal';
import { factsOf, isFork, type Place, placeOf } from './sessions';

export interface EventRow extends EventSubscription {
  handle: (hook: Hook) => Signal[];
}

/** What an event's handler is given. */
export interface Hook extends AdapterInput<EventRow, never> {
  place: Place;
}

export function translate(input: AdapterInput<EventRow, never>): Report[] {
  const { payload, source, events } = input;
  const event = requiredText(payload, 'hook');
  refusePluginFaults(event, payload);

  const place = placeOf(payload.sessions);
  const signals = events.get(event)?.handle({ ...input, place }) ?? [];
  if (signals.length === 0) return [];

  const cwd = requiredText(payload, 'directory');
  const turn = fieldsOf(payload.turn);
  const facts = factsOf(place);
  if (signals.some(({ type }) => type === 'session-start') && isFork(place)) facts.forkedFrom = null;
  return [
    {
      source,
      harness: { name: 'opencode', version: textOf(place.own.version) ?? 'unknown' },
      session: { id: place.root, agent: place.agent, cwd, project: projectOf(payload) ?? cwd },
      // A subagent can be used again for a later prompt, so its calls name the root's turn that they work for.
      turn: textOf(event.startsWith('tool.') ? turn.root : turn.id),
      pid: Number(payload.pid) || undefined,
      facts,
      signals,
    },
  ];
}

/** The plugin has no log, so it sends its own faults as events, which go to the hook's log. */
function refusePluginFaults(event: string, payload: Fields): void {
  if (payload.format !== 1) {
    throw new Refusal('The OpenCode plugin is from a later version than the hook. Connect OpenCode again.');
  }
  if (event === 'hung') {
    throw new Refusal(
      'The hook hung and was stopped. What OpenCode did in the next minutes is not recorded.',
    );
  }
  if (event === 'misread') {
    throw changedPayload(`The plugin could not read the callback "${requiredText(payload, 'callback')}"`);
  }
}

/** Outside a repository, OpenCode gives the top of the file system as the worktree. */
function projectOf(payload: Fields): string | undefined {
  const worktree = textOf(payload.worktree);
  return worktree === undefined || parse(worktree).root === worktree ? undefined : worktree;
}
