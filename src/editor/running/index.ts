import * as vscode from 'vscode';
import type { RootSummary } from '../../changes/files/files-changed';
import type { Host } from '../host';
import type { LiveLedger } from '../live/live-ledger';
import { clipped, counted, dotted, inert, lines, oneLine } from '../plain-text';
import { follow } from '../tree/follow';
import { PAGE_SIZES, RECHECK_MS } from '../tree/view-context';
import { agentOf, lineCounts, spokenLineCounts, totalsNote } from '../wording';
import { Workspace } from '../workspace';

const TITLE_LIMIT = 32;

/** Shows this workspace's running roots in the status bar. The item is hidden and empty while there are none. */
export function register(host: Host, ledger: LiveLedger): vscode.StatusBarItem {
  const status = vscode.window.createStatusBarItem('running', vscode.StatusBarAlignment.Left);
  status.name = 'Agent Lineage: Running Session';

  async function running(): Promise<RootSummary[]> {
    if (ledger.state.kind !== 'ready') return [];
    const { paths } = await Workspace.current();
    const { roots } = await ledger.api.roots({ folders: paths, limit: PAGE_SIZES.roots });
    return roots.filter(({ session }) => session.state === 'running');
  }

  const update = follow(host, running, (roots) => show(status, roots));
  const recheck = setInterval(update, RECHECK_MS);
  host.own(status, ledger.onDidChange(update), vscode.workspace.onDidChangeWorkspaceFolders(update), {
    dispose: () => clearInterval(recheck),
  });
  return status;
}

function show(status: vscode.StatusBarItem, roots: RootSummary[]): void {
  const [newest, ...others] = roots;
  if (!newest) {
    status.text = '';
    status.hide();
    return;
  }
  const { session, totals } = newest;
  const text = dotted(
    clipped(oneLine(session.title), TITLE_LIMIT),
    totals.files > 0 && totalsNote(totals, lineCounts),
    others.length > 0 && `${others.length} more running`,
  );
  const details = roots.map((root) =>
    dotted(oneLine(root.session.title), agentOf(root.session), totalsNote(root.totals, spokenLineCounts)),
  );
  const heading = `${counted(roots.length, 'agent session')} running`;
  status.text = `$(pulse) ${inert(text)}`;
  status.tooltip = inert(lines(`${heading}:`, ...details));
  status.accessibilityInformation = { label: `${heading}: ${details.join('; ')}` };
  status.command = {
    title: 'Reveal in Files Changed',
    command: 'agentLineage.revealInFiles',
    arguments: [session.id],
  };
  status.show();
}
