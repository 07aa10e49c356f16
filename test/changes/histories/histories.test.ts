/**
 * Sessions and a person edit, rename, overlap, stash, pull, merge, rebase and reset at random. Blame, pending diffs and revert are
 * held against who really wrote each line, and blame once more after the contents have expired.
 * Some histories are also played through the installed launcher, with the resident recorder on and off.
 * PROPERTY_SEED is the first history's number, and PROPERTY_RUNS their count.
 */
import assert from 'node:assert/strict';
import { basename } from 'node:path';
import { isWrite } from '../../../src/changes/revert/wording';
import { search } from '../../support/properties';
import { onPosix } from '../../support/skipping';
import { expire } from '../blame/expire';
import { History } from './history';
import { throughLauncher } from './launched';

const counts = {
  histories: 0,
  sessionLines: 0,
  named: 0,
  namedAfterExpiry: 0,
  shared: 0,
  pending: 0,
  reverts: 0,
  written: 0,
  refused: 0,
};

function checkBlame(history: History, counter: 'named' | 'namedAfterExpiry' = 'named') {
  const isFirst = counter === 'named';
  const { w, authors, sessions } = history;
  const sessionOf = new Map(
    sessions.flatMap((session) =>
      w.api
        .sessions()
        .filter(({ nativeId }) => nativeId === session)
        .map(({ id }) => [id, session]),
    ),
  );
  for (const [name, text] of history.files()) {
    const { changes, lines } = w.api.blame([w.file(name)], Buffer.from(text));
    text.split('\n').forEach((line, at) => {
      const [author, change] = [authors.get(line), changes[lines[at] ?? -1]];
      if (isFirst && sessions.includes(author)) counts.sessionLines++;
      if (!change?.root || author === undefined) return;
      history.answers.push(
        `blame of "${line}" in ${name}: ${sessionOf.get(change.root.id)} ${change.attribution}`,
      );
      if (change.attribution === 'shared') counts.shared += Number(isFirst);
      else {
        counts[counter]++;
        assert.equal(
          sessionOf.get(change.root.id),
          author,
          `blame names the wrong author of "${line}" in ${name}`,
        );
      }
    });
  }
}

/** Here calls overlap and git stops at conflicts, so a line may be nobody's. But it is never the wrong session's. */
function checkPendingLines(history: History, session: string) {
  const { w, authors } = history;
  for (const { pending, attribution, newestReceipt: receipt } of w.api.files(session).files) {
    if (pending?.place !== 'file' || attribution === 'shared') continue;
    const left = String(Buffer.from(w.api.pendingBase({ session, receipt }).bytes ?? [])).split('\n');
    for (const line of w
      .onDisk(basename(pending.path))
      .split('\n')
      .filter((each) => authors.has(each) && !left.includes(each))) {
      counts.pending++;
      history.answers.push(`pending for ${session}: "${line}"`);
      assert.equal(authors.get(line), session, `"${line}" is in the pending diff of ${session}`);
    }
  }
}

function checkRevert(history: History, session: string) {
  const { w, authors } = history;
  const [files, lines] = [history.files(), history.lines()];
  const plan = w.api.planRevert({ session }, []);
  const result = w.api.revert({ session }, [], plan);
  const told = result.files.map(({ path, outcome }) => `${basename(path)}: ${outcome.kind}`).join(', ');
  counts.reverts++;
  counts.written += result.files.filter(isWrite).length;
  counts.refused += result.files.filter(({ outcome }) => outcome.kind === 'refused').length;

  const remaining = history.lines();
  history.answers.push(`revert of ${session}: ${told}, leaving ${remaining.join()}`);
  const times = (all, line) => all.filter((each) => each === line).length;
  // Git can leave two copies of a file, as when both sides renamed it. A line may then come back to its own copy.
  const copies = Math.max(1, ...lines.map((line) => times(lines, line)));
  const mostInOneFile = (texts, line) =>
    Math.max(1, ...[...texts.values()].map((text) => times(text.split('\n'), line)));
  const reverted = history.files();
  for (const [line, author] of authors) {
    if (author === session) continue;
    const [was, is] = [times(lines, line), times(remaining, line)];
    const isDoubled = is > copies || mostInOneFile(reverted, line) > mostInOneFile(files, line);
    assert.ok(!isDoubled, `reverting ${session} doubles "${line}" (${told})`);
    const mayGo = was === 0 || history.putBack.get(session).has(line);
    assert.ok(is > 0 || mayGo, `reverting ${session} removes "${line}" (${told})`);
  }
  if (result.id !== null) w.api.undoRevert(result.id, [], w.api.planUndo(result.id, []));
  assert.deepEqual(history.files(), files, `the undo of ${session}'s revert does not restore every byte`);
}

async function playAndCheck(history: History) {
  await history.play();
  await history.w.sync();
  const recorded = history.w.api.sessions().map(({ nativeId }) => nativeId);
  history.answers.push(...(await history.receipts()));
  try {
    checkBlame(history);
    const sessions = history.sessions.filter((each) => recorded.includes(each));
    for (const session of sessions) checkPendingLines(history, session);
    for (const session of sessions) checkRevert(history, session);
    await expire(history.w, ...sessions.slice(0, 1));
    await expire(history.w);
    checkBlame(history, 'namedAfterExpiry');
  } catch (error) {
    throw new Error([error.message, ...history.log, ...(await history.record())].join('\n'), {
      cause: error,
    });
  }
}

onPosix('a random history', function () {
  this.timeout(60_000);
  const { seed, numRuns } = search({ seed: 1, numRuns: 20 });
  for (let number = seed; number < seed + numRuns; number++) {
    it(`number ${number} is blamed, reverted and undone without harm`, async () => {
      await playAndCheck(new History(number));
      counts.histories++;
    });
  }

  after(() => {
    console.log(`      ${JSON.stringify(counts)}`);
    // Blame that names nobody, and a revert that refuses everything, would pass every check above.
    if (counts.histories < 20) return;
    assert.ok(counts.named > counts.sessionLines / 2 && counts.written > counts.refused);
    assert.ok(counts.namedAfterExpiry >= counts.named * 0.95);
  });
});

onPosix('a random history through the installed launcher', function () {
  this.timeout(180_000);

  async function answersTo(number: number, recorder: 'on' | 'off') {
    const history = new History(number);
    const checkWhoRecorded = await throughLauncher(history.w, recorder);
    await playAndCheck(history);
    await checkWhoRecorded();
    return history.answers;
  }

  const { seed, numRuns } = search({ seed: 1, numRuns: 4 });
  for (let number = seed; number < seed + numRuns; number++) {
    it(`number ${number} gives the same answers with the recorder on and off`, async () => {
      assert.deepEqual(await answersTo(number, 'on'), await answersTo(number, 'off'));
    });
  }
});
