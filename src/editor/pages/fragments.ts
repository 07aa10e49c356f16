/** What the Why page and the details page both show. */
import type { CallRecord, Origin } from '../../model/session';
import { clipped, dotted } from '../plain-text';
import { originTitle } from '../wording';
import { type Html, html, link } from './html';

const TEXT_LIMIT = 10_000;

export function originLink(origin: Origin): Html | string {
  return origin.deletedAt === null
    ? link(origin.title, 'agentLineage.showDetails', origin.id)
    : originTitle(origin);
}

export const quoted = (text: string): Html => html`<pre class="prose">${clipped(text, TEXT_LIMIT)}</pre>`;

export const code = (text: string, limit = TEXT_LIMIT): Html => html`<pre>${clipped(text, limit)}</pre>`;

export const aside = (...parts: Parameters<typeof dotted>): Html =>
  html`<span class="aside">${dotted(...parts)}</span>`;

export const outcomeOf = ({ outcome }: CallRecord): string => outcome ?? 'no result reported';

export function argumentsOf({ erased, command, detail }: CallRecord): Html | false {
  if (erased) return html`<p class="aside">Its arguments were erased with the session that it started.</p>`;
  const text = command ?? detail;
  return text !== null && code(text);
}
