import * as vscode from 'vscode';
import { LONGEST_REJECTED, MOST_REJECTED } from '../../protocol/limits';
import type { RejectedEvent } from '../../service/streams';
import type { Host } from '../host';
import type { LiveLedger } from '../live/live-ledger';
import { logFailure } from '../notify';
import { type Html, html, link } from '../pages/html';
import type { Page, Pages } from '../pages/pages';
import { aside, code } from '../pages/parts';
import { clipped, counted } from '../plain-text';
import { fullTime } from '../wording';

/** How much of a line is shown on each side of a problem's token. */
const AROUND_TOKEN = 60;

/** Returns the count in the status bar, which is hidden and empty while it is zero. */
export function registerRejected(host: Host, ledger: LiveLedger, pages: Pages): vscode.StatusBarItem {
  const status = vscode.window.createStatusBarItem('rejected', vscode.StatusBarAlignment.Left);
  status.name = 'Agent Lineage: Rejected Events';
  status.tooltip = 'Agent Lineage could not record these. Click to see why.';
  status.command = 'agentLineage.showRejected';

  async function update(): Promise<void> {
    const count = ledger.state.kind === 'ready' ? await ledger.api.countRejected() : 0;
    const label = counted(count, 'rejected event');
    status.text = count === 0 ? '' : `$(warning) ${label}`;
    status.accessibilityInformation = { label: `Agent Lineage: ${label}` };
    host.setContext('hasRejected', count > 0);
    if (count === 0) status.hide();
    else status.show();
  }

  host.command('showRejected', () => pages.show('rejected', async () => pageOf(await ledger.api.rejected())));
  host.command('clearRejected', async () => {
    await ledger.api.clearRejected();
    await ledger.sync();
  });
  host.own(
    status,
    ledger.onDidChange(() => update().catch((error: unknown) => logFailure(host.log, error))),
  );
  return status;
}

function pageOf(events: RejectedEvent[]): Page {
  const title = 'Rejected events';
  if (events.length === 0)
    return {
      title,
      body: html`<h1>${title}</h1>
        <p>There are none.</p>`,
    };
  return {
    title,
    body: html`<h1>${title}</h1>
      <p class="actions">
        ${aside(`These arrived live and were not recorded. The newest ${MOST_REJECTED} are kept.`)}
        ${link('Clear all', 'agentLineage.clearRejected')}
      </p>
      ${events.map(sectionOf)}`,
  };
}

function sectionOf({ time, text, problems }: RejectedEvent): Html {
  const lines = text.split('\n');
  const items = problems.map(({ message, rule, pointer, line, column, length }) => {
    const token = text !== '' && excerpt(lines[line - 1] ?? '', column - 1, length);
    // In a message that was cut, the token may be in the part that is gone.
    return html`<li>
      <div>${message} ${aside(rule, pointer)}</div>
      ${text.length < LONGEST_REJECTED && token}
    </li>`;
  });
  return html`<section>
    <h2>${fullTime(time)} ${aside(counted(problems.length, 'problem'))}</h2>
    <ol class="chain">
      ${items}
    </ol>
    ${
      text !== '' &&
      html`<details>
        <summary>The message</summary>
        ${code(text, LONGEST_REJECTED)}
      </details>`
    }
  </section>`;
}

function excerpt(line: string, start: number, length: number): Html {
  const from = Math.max(start - AROUND_TOKEN, 0);
  const before = (from > 0 ? '…' : '') + line.slice(from, start);
  const token = clipped(line.slice(start, start + length), AROUND_TOKEN);
  return html`<pre>${before}<mark>${token}</mark>${clipped(line.slice(start + length), AROUND_TOKEN)}</pre>`;
}
