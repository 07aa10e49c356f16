/** Shell commands that change a file of known lines, and the lines that a session was given for them. */
export const BASE = 'one two three four five six seven eight';
export const asLines = (words) => `${words.replaceAll(' ', '\n')}\n`;
/** Shell commands that put a line above or below another, or in its place. `sed -i` differs between systems. */
const rewrite = (name, script) => `awk '${script} 1' ${name} > ../next; cat ../next > ${name}`;
export const above = (line, text, name = 'f') => rewrite(name, `$0 == "${line}" { print "${text}" }`);
export const replace = (line, text, name = 'f') => rewrite(name, `$0 == "${line}" { $0 = "${text}" }`);
export const remove = (line, name = 'f') => rewrite(name, `$0 == "${line}" { next }`);
export const commit = (subject) => `git add -A; git commit -q -m ${subject}`;

/** The branch `up` has a colleague's line above `two`. */
export const upstream = (change = above('two', 'THEIRS')) =>
  `git checkout -q -b up; ${change}; ${commit('theirs')}; git checkout -q main`;
export const MINE = above('five', 'MINE');
export const OWN = above('eight', 'OWN');

/** The lines that the session's own receipts removed and added, over all files. */
export async function ownLines(w) {
  const own = (await w.receipts('a')).filter(({ gitOperation }) => gitOperation === null);
  const [before, after] = [0, 1].map((side) =>
    own.flatMap(({ sides }) => sides[side].match(/.*(?=\n)/g) ?? []),
  );
  const without = (lines, others) =>
    others.reduce((rest, line) => rest.filter((_, at) => at !== rest.indexOf(line)), lines);
  return [
    ...without(before, after).map((line) => `-${line}`),
    ...without(after, before).map((line) => `+${line}`),
  ]
    .filter((line) => line.length > 1)
    .join(' ');
}
