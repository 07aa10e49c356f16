import type { Cause } from '../../ledger/query/causes';
import { type EvidenceKey, type Receipt, sharedWith } from '../../model/receipt';
import type { LiveLedger } from '../live/live-ledger';
import { membersOf, phaseOf, subjectOf } from '../sessions/plan-wording';
import { ATTRIBUTIONS, fullTime, OPERATIONS } from '../wording';
import type { Workspace } from '../workspace';
import { argumentsOf, aside, code, originLink, outcomeOf, quoted } from './fragments';
import { type Html, html } from './html';
import type { Page } from './pages';

export async function whyPage(
  { api }: LiveLedger,
  workspace: Workspace,
  { session, receipt }: EvidenceKey,
): Promise<Page> {
  // The person may read the whole lineage, so a list that is narrowed to a subagent hides no cause.
  const root = session === null ? null : (await api.session(session)).root;
  const { change, ...found } = await api.why(root, receipt);
  const causes = [...found.inLegacyParents, ...found.causes];
  const { name } = workspace.split(change.path);
  return {
    title: `Why: ${name}`,
    body: html`<h1>Why did ${name} change?</h1>
      <p class="aside">
        ${causes.length > 0 ? 'The recorded chain, from the first cause down. Nothing is guessed from timing.' : 'No cause was recorded.'}
      </p>
      <ol class="chain">
        ${causes.map(causeItem)} ${changeItem(change, workspace)}
      </ol>`,
  };
}

const chainItem = (heading: Html, body?: Html | false, kind: 'known' | 'gap' = 'known'): Html =>
  html`<li class="${kind}">
    <div>${heading}</div>
    ${body}
  </li>`;

function causeItem(cause: Cause): Html {
  switch (cause.kind) {
    case 'prompt':
      return chainItem(
        html`<b>Prompt</b> to ${originLink(cause.origin)} ${aside(fullTime(cause.time))}`,
        quoted(cause.prompt),
      );
    case 'call': {
      const { call, origin, spawned, continued } = cause;
      const started = spawned
        ? html` started ${originLink(spawned)}`
        : continued && html` continued ${originLink(continued)}`;
      return chainItem(
        html`<b>${call.tool}</b> call in ${originLink(origin)}${started}
          ${aside(outcomeOf(call), fullTime(call.startedAt))}`,
        argumentsOf(call),
      );
    }
    case 'notification':
      return chainItem(
        html`<b>Notification</b> to ${originLink(cause.origin)} ${aside(fullTime(cause.time))}`,
        html`<p>Work that ran in the background had ended.</p>`,
      );
    case 'context': {
      const members = membersOf(cause.change);
      return chainItem(
        html`<b>${subjectOf(cause.change)}</b> (${phaseOf(cause.change)})
          ${aside(fullTime(cause.change.time))}`,
        members.length > 0 && code(members.join('\n')),
      );
    }
    case 'event':
      return chainItem(html`<b>Event</b> ${cause.type} ${aside(fullTime(cause.time))}`);
    case 'not-received':
      return chainItem(
        html`<b>Not received</b>`,
        html`<p>
          The next step names the event "${cause.eventId}" as its cause. That event has not arrived.
        </p>`,
        'gap',
      );
    case 'deleted':
      return chainItem(
        html`<b>${originLink(cause.origin)}</b>`,
        html`<p>Its prompts and calls were erased with it.</p>`,
        'gap',
      );
  }
}

function changeItem(change: Receipt, workspace: Workspace): Html {
  const notes = [
    change.attribution
      ? ATTRIBUTIONS[change.attribution]
      : 'It was reported without a session, or as not made by the agent.',
    change.movedFrom !== null && `It was moved from ${workspace.shorten(change.movedFrom)}.`,
    change.gitOperation !== null && `It is part of a git ${change.gitOperation}.`,
    change.imported && "It was imported from the agent's history.",
  ];
  const by = change.origin && html` by ${originLink(change.origin)}`;
  const others = sharedWith([change]).map((origin, index) => html`${index > 0 && ', '}${originLink(origin)}`);
  return chainItem(
    html`<b>${OPERATIONS[change.operation].word} ${workspace.shorten(change.path)}</b>${by}
      ${aside(fullTime(change.time))}`,
    html`<p>${notes.filter(Boolean).join(' ')}</p>
      ${others.length > 0 && html`<p>Shared with ${others}</p>`}`,
  );
}
