import { LONGEST_REJECTED, MOST_REJECTED } from '../../protocol/limits';
import type { RejectedEvent } from '../../service/streams';
import { aside, code } from '../pages/fragments';
import { type Html, html, link } from '../pages/html';
import type { Page } from '../pages/pages';
import { clipped, counted } from '../plain-text';
import { fullTime } from '../wording';

/** How much of a line is shown on each side of a problem's token. */
const AROUND_TOKEN = 60;

export function rejectedPage(events: RejectedEvent[]): Page {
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
    // A long message is stored cut short, and its token may be in what was cut off, so it gets no excerpt.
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
