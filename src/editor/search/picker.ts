import * as vscode from 'vscode';
import { describeMatch } from '../../changes/search-wording';
import type { Found, SearchResult } from '../../model/search';
import { openBetweenRedraws } from '../ask';
import type { LiveLedger } from '../live/live-ledger';
import { oneAtATime } from '../live/one-at-a-time';
import { dotted, inert } from '../plain-text';
import { sessionIcon } from '../sessions/appearance';
import { sessionItem } from '../sessions/choose';
import { Workspace } from '../workspace';

const TITLE = 'Search Sessions';
const MOST_RESULTS = 30;
/** About what a row of the picker has room for. */
const MATCH_LENGTH = 90;

interface Item extends vscode.QuickPickItem {
  result: SearchResult;
}

/** Searches as the user types. Returns the chosen result, or undefined if the picker was closed. */
export async function pickSearchResult(ledger: LiveLedger): Promise<SearchResult | undefined> {
  const workspace = await Workspace.current();
  const picker = vscode.window.createQuickPick<Item>();
  picker.title = TITLE;
  picker.placeholder = 'Words from a title, prompt, command or path, or a commit';
  picker.matchOnDetail = true;
  let isOpen = true;
  /** The query that the rows answer. */
  let answered = '';

  /** Keys that are typed during a search share the next one. */
  const search = oneAtATime(async () => {
    const query = picker.value;
    const isWanted = (): boolean => isOpen && picker.value === query;
    if (!isWanted()) return;
    picker.busy = true;
    const found = await ledger.api.search(query, MOST_RESULTS);
    if (!isWanted()) return;
    const now = new Date();
    picker.items = found.results.map((result) => itemOf(result, query, workspace, now));
    picker.title = dotted(TITLE, query.trim() !== '' && noteOn(found));
    picker.busy = false;
    answered = query;
  });

  /** Enter may come before the answer, and must not choose a row of an earlier query. */
  async function chosenItem(): Promise<Item | undefined> {
    if (answered === picker.value) return picker.selectedItems[0] ?? picker.items[0];
    await search();
    return answered === picker.value ? picker.items[0] : undefined;
  }

  try {
    return await openBetweenRedraws(
      () =>
        new Promise<SearchResult | undefined>((resolve, reject) => {
          picker.onDidChangeValue(() => void search().catch(reject));
          picker.onDidAccept(() => void chosenItem().then((item) => item && resolve(item.result), reject));
          picker.onDidHide(() => resolve(undefined));
          picker.show();
          // The empty search brings the index up to date while the user begins to type.
          search().catch(reject);
        }),
    );
  } finally {
    isOpen = false;
    picker.dispose();
  }
}

function noteOn({ results, more }: Found): string | false {
  if (results.length === 0) return 'no session matches';
  return more && `the newest ${results.length}; add a word to find older ones`;
}

function itemOf(result: SearchResult, query: string, workspace: Workspace, now: Date): Item {
  const { session } = result;
  return {
    result,
    ...sessionItem(session, now),
    detail: inert(describeMatch(result, query, (path) => workspace.shorten(path), MATCH_LENGTH)),
    iconPath: new vscode.ThemeIcon(sessionIcon(session)),
    // The editor would otherwise hide the rows that its own matching does not find.
    alwaysShow: true,
  };
}
