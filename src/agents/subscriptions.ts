import type { Agent } from './kit/define-agent';
import type { Subscription } from './setup/hook-entries';
import { allBut } from './setup/matcher';

/** What `connect` installs for an agent: its events, with matchers made from its table of tools. */
export function subscriptionsOf({ events, tools }: Agent): Subscription[] {
  const { unwatched, readAtEnd = {} } = tools.table;
  const matchers = {
    watched: allBut([...unwatched, ...Object.keys(readAtEnd)]),
    'watched-or-read-at-end': allBut(unwatched),
  };
  return [...events].map(([event, { matcher, timeoutSeconds }]) => ({
    event,
    matcher: matcher && matchers[matcher],
    handler: timeoutSeconds === undefined ? undefined : { timeout: timeoutSeconds },
  }));
}
