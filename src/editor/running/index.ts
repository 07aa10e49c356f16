import * as vscode from 'vscode';
import { basename } from 'node:path';
import type { RootSummary } from '../../changes/files/files-changed';
import { someOf, spokenStanding, standingNote, warningNote } from '../fate-wording';
import { hasChanges } from '../files/root-rows';
import type { Host } from '../host';
import type { LiveLedger } from '../live/live-ledger';
import { clipped, counted, dotted, inert, lines, oneLine } from '../plain-text';
import { follow } from '../tree/follow';
import { PAGE_SIZES } from '../tree/view-context';
import { agentOf, shortAgentOf } from '../wording';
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

  host.own(status, ledger.onDidChange(follow(host, running, (roots) => show(status, roots))));
  return status;
}

function show(status: vscode.StatusBarItem, roots: RootSummary[]): void {
  const colliding = roots.filter(({ fates }) => fates.collisions.length > 0);
  const shown = colliding[0] ?? roots[0];
  if (!shown) {
    status.text = '';
    status.hide();
    return;
  }
  const details = roots.map(({ session, totals, fates }) =>
    dotted(oneLine(session.title), agentOf(session), warningNote(fates), ...spokenStanding(totals, fates)),
  );
  const heading = `${counted(roots.length, 'agent session')} running`;
  const isCollision = colliding.length > 0;
  status.text = isCollision
    ? `$(warning) ${inert(collisionText(colliding))}`
    : `$(pulse) ${inert(runningText(shown, roots.length - 1))}`;
  status.backgroundColor = isCollision ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
  status.tooltip = inert(lines(`${heading}:`, ...details));
  status.accessibilityInformation = { label: `${heading}: ${details.join('; ')}` };
  status.command = {
    title: 'Reveal',
    command: hasChanges(shown) ? 'agentLineage.revealInFiles' : 'agentLineage.revealInSessions',
    arguments: [shown.session.id],
  };
  status.show();
}

function runningText({ session, totals, fates }: RootSummary, others: number): string {
  return dotted(
    clipped(oneLine(session.title), TITLE_LIMIT),
    fates.waiting.files > 0 && standingNote(totals, fates),
    others > 0 && `${others} more running`,
  );
}

/** `Claude and Codex collide in cart.js`. */
function collisionText(colliding: RootSummary[]): string {
  const collisions = colliding.flatMap(({ fates }) => fates.collisions);
  const roots = [...colliding.map(({ session }) => session), ...collisions.map(({ other }) => other)];
  const agents = [...new Map(roots.map((root) => [root.id, shortAgentOf(root)])).values()];
  const who =
    agents.length === 2 && agents[0] !== agents[1] ? agents.join(' and ') : `${agents.length} sessions`;
  return `${who} collide in ${someOf(collisions.map(({ path }) => clipped(oneLine(basename(path)), TITLE_LIMIT)))}`;
}
