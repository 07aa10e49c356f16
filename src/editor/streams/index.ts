import * as vscode from 'vscode';
import { posix } from 'node:path';
import { describeTally } from '../../service/wording/import';
import type { Host } from '../host';
import type { LiveLedger } from '../live/live-ledger';
import { inform, warn } from '../notify';
import type { Pages } from '../pages/pages';
import { counted } from '../plain-text';
import { runWithProgress } from '../progress';
import { threadFor } from '../thread/roles';
import { followDocuments } from './live-diagnostics';
import { FoundProblems, MOST_PROBLEMS, StreamProblems } from './problems';
import { HttpReceiver } from './receiver';
import { registerRejected } from './rejected';
import { chooseStream, sourceOf } from './source';

export interface Streams {
  rejected: vscode.StatusBarItem;
  receiver: HttpReceiver;
}

/** Registers the features for AHP streams. The validate and import commands return the sentence that they show. */
export function register(host: Host, ledger: LiveLedger, pages: Pages): Streams {
  const checker = threadFor(host, 'checker');
  const problems = new StreamProblems();
  host.own(problems, { dispose: () => checker.stop() });
  followDocuments(host, checker.remote, problems);

  host.command('validateStream', async (target?: unknown) => {
    const uri = await chooseStream(target, 'Validate');
    if (!uri) return undefined;
    const found = new FoundProblems();
    let outcome = 'no messages';
    const finished = await runWithProgress(
      `Validating ${nameOf(uri)}`,
      async () => checker.remote.validate(await sourceOf(uri)),
      (update) => {
        found.add(update.problems);
        outcome = `${counted(update.messages, 'message')}, ${found.count === 0 ? 'no problems' : counted(found.count, 'problem')}`;
        return { fraction: update.fraction, message: outcome };
      },
    );
    problems.show(uri, 'validation', found.problems);
    return showOutcome(`${nameOf(uri)}: ${finished ? '' : 'cancelled after '}${outcome}.`, found);
  });

  host.command('importStream', async (target?: unknown) => {
    const uri = await chooseStream(target, 'Import');
    if (!uri) return undefined;
    const found = new FoundProblems();
    let outcome = 'It holds no messages.';
    const finished = await runWithProgress(
      `Importing ${nameOf(uri)}`,
      async () => ledger.api.importStream(await sourceOf(uri)),
      (update) => {
        found.add(update.problems);
        outcome = describeTally(update.tally);
        return { fraction: update.fraction, message: outcome };
      },
    );
    problems.show(uri, 'import', found.problems);
    await ledger.sync();
    const rest = finished ? '' : ' The import was cancelled; importing again completes it.';
    return showOutcome(`${nameOf(uri)}: ${outcome}${rest}`, found);
  });

  return { rejected: registerRejected(host, ledger, pages), receiver: new HttpReceiver(host) };
}

const nameOf = ({ path }: vscode.Uri): string => posix.basename(path);

function showOutcome(outcome: string, { count }: FoundProblems): string {
  if (count === 0) {
    inform(outcome);
    return outcome;
  }
  const sentence =
    count > MOST_PROBLEMS ? `${outcome} The first ${MOST_PROBLEMS} problems are listed.` : outcome;
  warn(sentence);
  void vscode.commands.executeCommand('workbench.panel.markers.view.focus');
  return sentence;
}
