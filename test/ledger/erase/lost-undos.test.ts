import assert from 'node:assert/strict';
import { DAY_MS } from '../../../src/model/time';
import { recordReport } from '../../../src/recorder/record-report';
import { apiOf, openContext } from '../../../src/service/service';
import { updateSettings } from '../../../src/store/settings';
import { Workplace } from '../../capture/workplace';
import { runCli } from '../../support/cli';
import { onPosix } from '../../support/skipping';

async function revert(w, session) {
  await w.sync();
  return w.api.revert({ session }, [], w.api.planRevert({ session }, [])).id;
}

const undo = (w, id) => w.api.undoRevert(id, [], w.api.planUndo(id, []));

/** What Claude Code's session would report if it could say this. */
function report(w, id, signal, facts?) {
  const who = {
    source: 'urn:anthropic:claude-code',
    harness: { name: 'test', version: '1' },
    session: { id },
  };
  recordReport(
    { ...who, facts, signals: [signal] },
    { store: w.store, env: {}, now: () => new Date(), timeLeft: () => 1 },
  );
}

function moveClock(w, days) {
  w.api.close();
  w.context = openContext(w.store, () => Date.now() + days * DAY_MS);
  w.api = apiOf(w.context);
}

onPosix("a revert's undo", () => {
  it('is named before its root, or any session of it, is deleted', async () => {
    const w = new Workplace();
    for (const name of ['1', '2', '3', '4', '5']) await w.edit('a', name, name);
    await w.edit('b', 'other', 'b');
    await revert(w, 'a');
    await w.edit('a/kid', 'six', '6');
    await revert(w, 'kid');
    for (const session of ['a', 'kid']) {
      assert.match(
        w.api.deletionPlan(session).consequences.join('\n'),
        /undo these 2 reverts\..*\nRevert 1 of .*: 1, 2, 3 and 2 more files\nRevert 2 of .*: six\n/,
      );
    }
    assert.doesNotMatch(w.api.deletionPlan('b').consequences.join(), /revert/i);
    assert.match(
      runCli({ ...w.hooks, env: w.hooks.childEnv }, ['delete', 'a']).stderr,
      /Revert 2 of .*: six/,
    );
    assert.match(runCli({ ...w.hooks, env: w.hooks.childEnv }, ['delete', '--yes', 'a']).stderr, /: six/);
  });

  it('is named when the agent deletes the session', async () => {
    const w = new Workplace();
    await w.edit('a', 'made', 'new');
    await revert(w, 'a');
    report(w, 'a', { type: 'label', lifecycle: 'delete' });
    const { warnings, losses } = await w.api.sync();
    assert.match(warnings.join(), /deleted in its agent.*Revert 1 of .*: made$/);
    assert.deepEqual([losses, w.api.sessions(), (await w.api.sync()).losses], [warnings, [], []]);
  });

  it('survives a late link to a parent', async () => {
    const w = new Workplace();
    await w.edit('parent', 'other', 'p');
    await w.hooks.raw(
      JSON.stringify(w.hooks.payload('SessionStart', { session_id: 'child', source: 'resume' })),
    );
    w.started.add('child');
    await w.edit('child', 'made', 'new');
    const id = await revert(w, 'child');
    report(w, 'child', { type: 'label' }, { edge: 'session_spawn', parent: { id: 'parent' } });
    await w.sync();
    assert.equal(new Set(w.api.sessions().map(({ root }) => root)).size, 1);
    undo(w, id);
    assert.equal(w.onDisk('made'), 'new');
  });

  it('keeps its old root from retention, until it is old itself', async () => {
    const w = new Workplace();
    updateSettings(w.store, { keepRootsDays: 30 });
    await w.edit('a', 'made', 'new');
    await w.sync();
    moveClock(w, 29);
    await revert(w, 'a');
    const deletedOn = (day) => {
      moveClock(w, day);
      return [w.api.prune().rootsDeleted, w.api.pastReverts().length];
    };
    assert.deepEqual([31, 60].map(deletedOn), [
      [0, 1],
      [1, 0],
    ]);
  });

  it('is kept for a pinned root', async () => {
    const w = new Workplace();
    await w.edit('a', 'made', 'new');
    const id = await revert(w, 'a');
    w.api.pin('a', true);
    moveClock(w, 400);
    w.api.prune();
    undo(w, id);
    assert.equal(w.onDisk('made'), 'new');
  });
});
