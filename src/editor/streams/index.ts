import * as vscode from 'vscode';
import { posix } from 'node:path';
import { describeTally } from '../../service/import-wording';
import type { Host } from '../host';
import type { LiveLedger } from '../live/live-ledger';
import { inform, warn } from '../notify';
import type { Pages } from '../pages/pages';
import { counted } from '../plain-text';
import { followSteps } from '../progress';
import { threadFor } from '../thread/roles';
import { followDocuments } from './live-diagnostics';
import { Found, MOST_PROBLEMS, StreamProblems } from './problems';
import { HttpReceiver } from './receiver';
import { registerRejected } from './rejected';
import { chooseStream, sourceOf } from './source';

export interface Streams {
  rejected: vscode.StatusBarItem;
  receiver: HttpReceiver;
}

/** Both commands return the sentence that they show. */
export function register(host: Host, ledger: LiveLedger, pages: Pages): Streams {
  const checker = threadFor(host, 'checker');
  const problems = new StreamProblems();
  host.own(problems, { dispose: () => checker.stop() });
  followDocuments(host, checker.remote, problems);

  host.command('validateStream', async (target?: unknown) => {
    const uri = await chooseStream(target, 'Validate');
    if (!uri) return undefined;
    const found = new Found();
    let outcome = 'no messages';
    const finished = await followSteps(
      `Validating ${nameOf(uri)}`,
      async () => checker.remote.validate(await sourceOf(uri)),
      (step) => {
        found.add(step.problems);
        outcome = `${counted(step.messages, 'message')}, ${found.count === 0 ? 'no problems' : counted(found.count, 'problem')}`;
        return { fraction: step.fraction, message: outcome };
      },
    );
    problems.show(uri, 'validation', found.problems);
    return conclude(`${nameOf(uri)}: ${finished ? '' : 'cancelled after '}${outcome}.`, found);
  });

  host.command('importStream', async (target?: unknown) => {
    const uri = await chooseStream(target, 'Import');
    if (!uri) return undefined;
    const found = new Found();
    let outcome = 'It holds no messages.';
    const finished = await followSteps(
      `Importing ${nameOf(uri)}`,
      async () => ledger.api.importStream(await sourceOf(uri)),
      (step) => {
        found.add(step.problems);
        outcome = describeTally(step.tally);
        return { fraction: step.fraction, message: outcome };
      },
    );
    problems.show(uri, 'import', found.problems);
    await ledger.sync();
    const rest = finished ? '' : ' The import was cancelled; importing again completes it.';
    return conclude(`${nameOf(uri)}: ${outcome}${rest}`, found);
  });

  return { rejected: registerRejected(host, ledger, pages), receiver: new HttpReceiver(host) };
}

const nameOf = ({ path }: vscode.Uri): string => posix.basename(path);

function conclude(outcome: string, { count }: Found): string {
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
