import * as vscode from 'vscode';
import { type AgentCheckup, checkAgents, describeCheckup } from '../../agents/checkup';
import { CONNECTORS, type Machine } from '../../agents/connectors';
import { withVersionAnswers } from '../../agents/installed-versions';
import { messageOf } from '../../model/refusal';
import { checkRecorder, type RecorderCheckup } from '../../service/recorder-checkup';
import type { LiveLedger } from '../live/live-ledger';
import { type Html, html } from '../pages/html';
import type { Pages } from '../pages/pages';
import { fullTime } from '../wording';

/**
 * The agents and the recorder are checked again whenever the ledger changes. The store is checked only once, as that reads all of it,
 * and programs are asked for their versions only once.
 */
export async function showCheckup(machine: Machine, ledger: LiveLedger, pages: Pages): Promise<void> {
  const options = { location: vscode.ProgressLocation.Window, title: 'Checking the store' };
  const asking = withVersionAnswers(machine, CONNECTORS);
  const { summary, problems } = await vscode.window.withProgress(options, async () => {
    await Promise.all([ledger.sync(), asking]);
    return ledger.api
      .health()
      .catch((error: unknown) => ({ summary: 'could not be checked', problems: [messageOf(error)] }));
  });
  const asked = await asking;
  const store = html`<h2>Store${problems.length > 0 && ' needs attention'}</h2>
    <p>${machine.store.root}: ${summary}</p>
    ${list(problems)}`;
  await pages.show('checkup', () =>
    Promise.resolve({
      title: 'Agents and Store',
      body: html`<h1>Agents and store</h1>
        ${problems.length > 0 && store} ${checkAgents(asked, Date.now()).map(agentSection)}
        ${recorderSection(checkRecorder(machine.store, machine.platform))} ${problems.length === 0 && store}`,
    }),
  );
}

const list = (lines: readonly string[]): Html | false =>
  lines.length > 0 &&
  html`<ul>
    ${lines.map((line) => html`<li>${line}</li>`)}
  </ul>`;

function agentSection(agent: AgentCheckup): Html {
  return html`<h2>${agent.title}${agent.needsAttention && ' needs attention'}</h2>
    <p>${describeCheckup(agent, fullTime)}</p>
    ${list(agent.advice)}`;
}

function recorderSection({ summary, notes }: RecorderCheckup): Html {
  return html`<h2>Background recorder</h2>
    <p>${summary}</p>
    ${list(notes)}`;
}
