/** OpenCode gives every subagent a session of its own. The plugin sends each with its ancestors. */
import type { SessionExtension } from '../../protocol/extensions';
import { readNote, writeNote } from '../../store/notes';
import type { Store } from '../../store/paths';
import { shortHash } from '../../text/short-hash';
import { type Fields, listOf, requiredText, textOf } from '../kit/payload';
import type { Subagent } from '../kit/signal';

const PLACEHOLDER_TITLE = /^(New|Child) session - \d{4}-\d\d-\d\dT/;
const SUBAGENT_SUFFIX = / \(@[^()]+ subagent\)$/;
const FORK_SUFFIX = / \(fork #\d+\)$/;

export interface Place {
  own: Fields;
  root: string;
  /** False if OpenCode did not say who the topmost known session is, so that it may have a parent. */
  isRootKnown: boolean;
  agent?: Subagent;
  /** Missing for a root and for a root's direct child. */
  parentAgent?: string;
}

export function placeOf(ancestry: unknown): Place {
  const [own = {}, ...above] = listOf(ancestry);
  const top = above.at(-1) ?? own;
  return {
    own,
    root: requiredText(top, 'id'),
    isRootKnown: top.title !== undefined,
    agent: above.length > 0 ? { id: requiredText(own, 'id'), type: textOf(own.agent) } : undefined,
    parentAgent: above.length > 1 ? requiredText(own, 'parentID') : undefined,
  };
}

export function factsOf({ own, root, agent, parentAgent }: Place): SessionExtension {
  const given = textOf(own.title);
  const title = given === undefined || PLACEHOLDER_TITLE.test(given) ? undefined : given;
  if (!agent) return { title };
  return {
    title: textOf(title?.replace(SUBAGENT_SUFFIX, '')),
    edge: 'task_spawn',
    parent: { id: root, agent: parentAgent },
  };
}

/** Only at its creation, when the title is OpenCode's own. Nothing names the session that was forked. */
export const isFork = ({ own }: Place): boolean => FORK_SUFFIX.test(textOf(own.title) ?? '');

/** Every update says whether the session is archived. Only a change may overrule what the user did here. */
export function archiveChange({ own }: Place, store: Store): 'archive' | 'unarchive' | undefined {
  const note = `${shortHash(`opencode ${requiredText(own, 'id')}`)}-archived`;
  const isArchived = Boolean(own.archived);
  if (isArchived === (readNote(store, note) === true)) return undefined;
  writeNote(store, note, isArchived);
  return isArchived ? 'archive' : 'unarchive';
}
