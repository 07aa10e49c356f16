/** The arguments and options by which `diff`, `reviewed` and `revert` select changes. */
import type { Command } from 'commander';
import { promptText } from '../changes/wording';
import { Refusal } from '../model/refusal';
import type { Selection } from '../model/scope';
import type { NumberedTurn } from '../model/session';
import type { Api } from '../service/api';
import { spellingsOf } from './inputs';
import { warn } from './output';
import { SESSION_HELP, sessionNamed } from './sessions';

export interface SelectionOptions {
  lastTurn?: true;
}

export const withSelection = (command: Command): Command =>
  command
    .argument('<session>', `${SESSION_HELP}; what it started is included`)
    .argument('[path...]', 'only these files or folders')
    .option('--last-turn', 'only what the last prompt that changed a file led to');

export function selectionOf(api: Api, name: string, paths: string[], options: SelectionOptions): Selection {
  const selection = {
    session: sessionNamed(api, name),
    paths: paths.length > 0 ? paths.map(spellingsOf) : undefined,
  };
  if (!options.lastTurn) return selection;
  const last = api.turnGroups(selection.session).findLast(({ prompt }) => prompt !== null);
  if (!last) throw new Refusal('No prompt of this session is known to have changed a file.');
  return { ...selection, turn: last.turn };
}

/** The turn with the number that the user typed. For any other text, it lists the numbers that there are. */
export function turnNumbered(api: Api, session: string, typed: string): NumberedTurn {
  const turns = api.numberedTurns(session);
  const found = turns.find(({ number }) => String(number) === typed);
  if (found) return found;
  if (turns.length === 0) throw new Refusal('No prompt of this session is recorded.');
  const width = String(turns.length).length;
  for (const turn of turns) warn(`${String(turn.number).padStart(width)}  ${promptText(turn)}`);
  throw new Refusal(`This session has no prompt "${typed}". Give one of the numbers above.`);
}
