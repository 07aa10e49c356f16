/**
 * Translates what plugin.js sends. A plugin stays installed while the hook is updated, so what a payload
 * of format 1 means is fixed for good.
 */
import { parse } from 'node:path';
import { Refusal } from '../../model/refusal';
import type { SessionExtension } from '../../protocol/extensions';
import type { Store } from '../../store/paths';
import { changedPayload, type Fields, fieldsOf, requiredList, requiredText, textOf } from '../kit/payload';
import type { AdapterContext, Report, Signal, Todo } from '../kit/signal';
import { SOURCES } from '../sources';
import { archiveChange, factsOf, isFork, type Place, placeOf } from './sessions';
import { callBrokeOff, callOf, callReturned } from './tools';

export function translate(input: unknown, { store }: AdapterContext): Report | undefined {
  const payload = fieldsOf(input);
  const hook = requiredText(payload, 'hook');
  refuseFaults(hook, payload);

  const place = placeOf(payload.sessions);
  const signals = signalsOf(hook, payload, place, store);
  if (signals.length === 0) return undefined;

  const cwd = requiredText(payload, 'directory');
  const turn = fieldsOf(payload.turn);
  const facts: SessionExtension = factsOf(place);
  if (hook === 'session.created' && !place.agent && isFork(place)) facts.forkedFrom = null;
  return {
    source: SOURCES.opencode,
    harness: { name: 'opencode', version: textOf(place.own.version) ?? 'unknown' },
    session: { id: place.root, agent: place.agent, cwd, project: projectOf(payload) ?? cwd },
    // A subagent can be used again for a later prompt, so its calls name the prompt that they work for.
    turn: textOf(hook.startsWith('tool.') ? turn.root : turn.id),
    pid: Number(payload.pid) || undefined,
    facts,
    signals,
  };
}

/** The plugin has no log, so it tells its own troubles to ours. */
function refuseFaults(hook: string, payload: Fields): void {
  if (payload.format !== 1) {
    throw new Refusal('The OpenCode plugin is from a later version than the hook. Connect OpenCode again.');
  }
  if (hook === 'hung') {
    throw new Refusal(
      'The hook hung and was stopped. What OpenCode did in the next minutes is not recorded.',
    );
  }
  if (hook === 'misread') {
    throw changedPayload(`The plugin could not read the callback "${requiredText(payload, 'callback')}"`);
  }
}

/** Outside a repository, OpenCode gives the top of the file system as the worktree. */
function projectOf(payload: Fields): string | undefined {
  const worktree = textOf(payload.worktree);
  return worktree === undefined || parse(worktree).root === worktree ? undefined : worktree;
}

function signalsOf(hook: string, payload: Fields, place: Place, store: Store): Signal[] {
  switch (hook) {
    case 'session.created':
      return [place.agent ? { type: 'label' } : { type: 'session-start', trigger: 'startup' }];
    case 'session.updated':
      return [{ type: 'label', lifecycle: archiveChange(place, store) }];
    case 'session.deleted':
      // An ancestor that cannot be found any more is being deleted too, and takes this session with it.
      return place.isRootKnown ? [{ type: 'label', lifecycle: 'delete' }] : [];
    case 'chat.message':
      return [{ type: 'turn-start', prompt: place.agent ? undefined : promptOf(payload) }];
    case 'session.idle':
      // It settles nothing: an aborted command is reported after it.
      return [{ type: 'turn-end', outcome: outcomeOfTurn(fieldsOf(payload.turn)) }];
    case 'dispose':
      return [{ type: 'session-end', reason: 'exit' }];
    case 'todo.updated':
      return [{ type: 'todos', todos: todosOf(payload) }];
    case 'tool.before':
      return [{ type: 'call-start', call: callOf(payload) }];
    case 'tool.after':
      return [callReturned(payload)];
    case 'tool.error':
    case 'tool.unclosed':
      return [callBrokeOff(payload)];
    case 'tool.child':
      return linkOf(payload, place);
    default:
      return [];
  }
}

function promptOf({ texts }: Fields): string | undefined {
  return Array.isArray(texts) ? textOf(texts.join('\n')) : undefined;
}

function outcomeOfTurn({ error }: Fields): 'completed' | 'cancelled' | 'failed' {
  if (error === undefined) return 'completed';
  return error === 'MessageAbortedError' ? 'cancelled' : 'failed';
}

function todosOf(payload: Fields): Todo[] {
  return requiredList(payload, 'todos')
    .filter(({ content }) => content !== '')
    .map((todo) => ({ title: requiredText(todo, 'content'), status: requiredText(todo, 'status') }));
}

/** A call can continue any session that the model names. A fork does not gain its source's subagent that way. */
function linkOf(payload: Fields, caller: Place): Signal[] {
  const { root, agent: child, parentAgent } = placeOf(payload.child);
  if (!child || root !== caller.root) return [];
  return [{ type: 'subagent-link', child, call: callOf(payload).id, parentAgent }];
}
