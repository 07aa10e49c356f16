import { textOf } from '../kit/payload';

const BRANCH_SUFFIX = / \(Branch(?: \d+)?\)$/;

/**
 * The name that the person gave a session. /branch makes one up from the first prompt of another session, and /clear
 * passes it on. That is no title: it would keep the prompt in the store after its session was deleted.
 */
export function givenName(value: unknown): string | undefined {
  const name = textOf(value);
  return name === undefined || BRANCH_SUFFIX.test(name) ? undefined : name;
}
