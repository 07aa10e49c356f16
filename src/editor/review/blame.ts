import * as vscode from 'vscode';
import { basename } from 'node:path';
import type { AuthoredChange, Blame } from '../../changes/file-history';
import { Refusal } from '../../model/refusal';
import { pickOne } from '../ask';
import { toEvidenceUri } from '../diffs/uri';
import type { Host } from '../host';
import type { LiveLedger } from '../live/live-ledger';
import { inform } from '../notify';
import { dotted, inert, oneLine } from '../plain-text';
import { fullTime } from '../wording';
import { callOf, openChange, sessionOf, spellingsOf } from './authored';

export function registerBlame(host: Host, ledger: LiveLedger): void {
  /** Hovers come in bursts on one document, so the last blame is kept until the document or the ledger changes. */
  let lastBlame: { document: vscode.TextDocument; version: number; blame: Promise<Blame> } | undefined;

  async function authorOf(document: vscode.TextDocument, line: number): Promise<AuthoredChange | undefined> {
    if (lastBlame?.document !== document || lastBlame.version !== document.version)
      lastBlame = { document, version: document.version, blame: blameOf(document, ledger) };
    const { changes, lines } = await lastBlame.blame;
    return changes[lines[line] ?? -1];
  }

  host.command('blameLine', async () => {
    const editor = vscode.window.activeTextEditor;
    if (editor?.document.uri.scheme !== 'file')
      throw new Refusal('Put the cursor on a line of a file first.');
    const { document, selection } = editor;
    const place = `Line ${selection.active.line + 1} of ${basename(document.fileName)}`;
    await ledger.sync();
    const change = await vscode.window.withProgress(
      { title: 'Following the line back', location: vscode.ProgressLocation.Window },
      () => authorOf(document, selection.active.line),
    );
    if (change) await showAuthor(place, change);
    else inform(`${place} is nobody's: no recorded change accounts for it.`);
  });

  host.own(
    ledger.onDidChange(() => (lastBlame = undefined)),
    vscode.languages.registerHoverProvider(
      { scheme: 'file' },
      {
        async provideHover(document, { line }) {
          if (!vscode.workspace.getConfiguration('agentLineage').get<boolean>('blameHover')) return undefined;
          // A hover is no place for errors. The command reports them.
          const change = await authorOf(document, line).catch(() => undefined);
          return change && new vscode.Hover(hoverText(change));
        },
      },
    ),
  );
}

/** Blames the text in the editor. Unsaved lines are nobody's, and the lines below them keep their authors. */
async function blameOf(document: vscode.TextDocument, { api }: LiveLedger): Promise<Blame> {
  const contents = await vscode.workspace.encode(document.getText(), { encoding: document.encoding });
  return api.blame(spellingsOf(document.uri.fsPath), contents);
}

async function showAuthor(place: string, change: AuthoredChange): Promise<void> {
  const run = (command: string, argument: unknown) => () =>
    vscode.commands.executeCommand(`agentLineage.${command}`, argument);
  const items = [
    {
      label: inert(callOf(change)),
      description: fullTime(change.time),
      detail: 'Open the change',
      iconPath: new vscode.ThemeIcon('diff'),
      act: () => openChange(change),
    },
    {
      label: change.prompt === null ? 'No prompt is recorded' : inert(`"${oneLine(change.prompt)}"`),
      detail: 'Why did this change?',
      iconPath: new vscode.ThemeIcon('comment'),
      act: run('why', toEvidenceUri(change.path, change.afterKey)),
    },
    {
      label: inert(sessionOf(change)),
      detail: 'Reveal in Sessions',
      iconPath: new vscode.ThemeIcon('list-tree'),
      act: run('revealInSessions', change.origin?.deletedAt === null ? change.origin.id : change.root?.id),
    },
  ];
  await (await pickOne(items, { title: inert(place) }))?.act();
}

function hoverText(change: AuthoredChange): vscode.MarkdownString {
  const paragraphs = [
    `**${escapeMarkdown(sessionOf(change))}**`,
    change.prompt && `_${escapeMarkdown(`"${oneLine(change.prompt)}"`)}_`,
    escapeMarkdown(dotted(callOf(change), fullTime(change.time))),
  ];
  return new vscode.MarkdownString(paragraphs.filter(Boolean).join('\n\n'));
}

/** Escapes all punctuation for Markdown. `appendText` is not enough, because a bare URL would still become a link. */
const escapeMarkdown = (text: string): string => text.replace(/[!-/:-@[-`{-~]/g, '\\$&');
