import assert from 'node:assert/strict';
import { eventually } from './support/eventually';
import { Recording } from './support/recording';
import {
  access,
  configure,
  files,
  project,
  record,
  run,
  runAndAccept,
  sessions,
  text,
} from './support/window';

const on = async (command, ...labels) =>
  run(`agentLineage.${command}`, (await sessions.rowAt(...labels)).row);

const expectRow = (labels, description) =>
  eventually(async () =>
    assert.equal(text(await sessions.rowAt(...labels)), `${labels.at(-1)} | ${description}`),
  );

describe('the Sessions view', () => {
  afterEach(async () => {
    for (const command of ['clearNarrowing', 'hideArchived', 'showThisWorkspace'])
      await run(`agentLineage.${command}`);
  });

  it('nests descendants, and makes a fork a link', async () => {
    const root = (await record('Plant')).prompt('Go').edit('a.txt', null, 'a\n');
    root.subagent('Branch').subagent('Twig').edit('b.txt', null, 'b\n');
    root.spawn('Runner').end();
    await record('Cutting', { forkedFrom: root.session.id });

    await sessions.expectRows(['Cutting'], ['Fork of | Plant']);
    await expectRow(['Plant'], 'Claude now · running · 1 file');
    await sessions.expectRows(['Plant'], ['Branch | subagent now · running', 'Runner | Claude now · ended']);
    await sessions.expectRows(['Plant', 'Branch'], ['Twig | subagent now · running · 1 file']);
    await sessions.click('Cutting', 'Fork of');
    await sessions.expectSelected('Plant');
  });

  it('says what a legacy or partial root may lack, and links to a legacy parent', async () => {
    const old = Recording.meet((await access()).host.store, project(), 'Old');
    old.subagent('Orphan');
    await sessions.expectRows(['Orphan'], ['Started by | Old']);
    await sessions.expectRows(['Old'], ['Earlier work may be missing']);
    old.edit('late.txt', null, 'a\n');
    await sessions.expectRows(['Old'], ['Work before hh:mm may be missing']);
    await expectRow(['Old'], 'Claude now · running · 1 file · partial');
  });

  it('never shows a proposal without a result as done', async () => {
    (await record('Planner'))
      .task('after', '1', 'create', { subject: 'Finished', status: 'completed' })
      .task('after', '2', 'create', { subject: 'Asked', status: 'in_progress' })
      .task('before', '2', 'update', { status: 'completed' })
      .task('before', '3', 'create', { subject: 'Wished', status: 'completed' })
      .move('after', 'lib')
      .move('before', 'docs');
    await sessions.expectRows(
      ['Planner'],
      ['Tasks | 1 of 2 done · 1 proposed', 'Workspace changes | 1 applied · 1 proposed'],
    );
    await sessions.expectRows(
      ['Planner', 'Tasks'],
      [
        'Finished | completed',
        'Asked | in_progress · change proposed, no result',
        'Wished | proposed, no result',
      ],
    );
    const icons = (await sessions.rowsUnder('Planner', 'Tasks')).map(({ iconPath }) => iconPath.id);
    assert.deepEqual(icons, ['pass', 'circle-large-outline', 'question']);
    await sessions.expectRows(
      ['Planner', 'Workspace changes'],
      ['Working folder | lib · hh:mm', 'Working folder | proposed, no result · docs · hh:mm'],
    );
  });

  it('narrows Files Changed to a session until that is cleared or deleted', async () => {
    const root = (await record('Wide')).edit('n.txt', '1\n', '2\n').edit('other.txt', null, 'a\n');
    const child = root.subagent('Narrow').edit('n.txt', '2\n', '2\n3\n');
    await on('narrow', 'Wide', 'Narrow');
    await files.expectRows([], ['Narrow | subagent now · 1 waiting +1', 'Show All Sessions']);
    await files.expectRows(['Narrow', 'n.txt'], ['Edit | Narrow · hh:mm']);
    await run('agentLineage.clearNarrowing');
    await files.rowAt('Wide', 'other.txt');

    await on('narrow', 'Wide', 'Narrow');
    await (await access()).ledger.api.delete(child.session.agent.id);
    await files.rowAt('Wide', 'other.txt');
  });

  it('reveals in both directions', async () => {
    (await record('There'))
      .edit('a.txt', null, 'a\n')
      .subagent('And')
      .subagent('Back')
      .edit('z.txt', null, 'a\n');
    await run('agentLineage.revealInSessions', (await files.rowAt('There', 'z.txt', 'Edit')).row);
    await sessions.expectSelected('Back');
    await on('revealInFiles', 'There', 'And', 'Back');
    await files.expectSelected('z.txt');
    await on('revealInFiles', 'There');
    await files.expectSelected('There');
  });

  it('reveals a session of another workspace, on a later page', async () => {
    const far = Recording.start((await access()).host.store, `${project()}-far`, 'Far away');
    for (let count = 0; count < 26; count++) await record(`Filler ${count}`);
    await sessions.rowAt('Filler 25');
    await run('agentLineage.revealInSessions', far.session.id);
    await sessions.expectSelected('Far away');
    assert.equal((await access()).sessions.view.description, 'all workspaces');
  });

  it('lists other workspaces in both views when asked', async () => {
    Recording.start((await access()).host.store, `${project()}-next`, 'Next door').edit('a.txt', null, 'a\n');
    await run('agentLineage.showAllWorkspaces');
    await Promise.all([sessions.rowAt('Next door'), files.rowAt('Next door')]);
    await run('agentLineage.showThisWorkspace');
    assert.deepEqual([await sessions.lists('Next door'), await files.lists('Next door')], [false, false]);
  });

  it("archives and restores, and keeps an archived child's files", async () => {
    (await record('Shelf')).subagent('Box').edit('kept.txt', null, 'a\n');
    await on('archive', 'Shelf', 'Box');
    await sessions.expectRows(['Shelf'], []);
    await files.rowAt('Shelf', 'kept.txt');
    await on('archive', 'Shelf');
    assert.deepEqual([await sessions.lists('Shelf'), await files.lists('Shelf')], [false, false]);

    await run('agentLineage.showArchived');
    await sessions.expectRows(['Shelf'], ['Box | subagent now · running · 1 file · archived']);
    await on('unarchive', 'Shelf');
    await on('unarchive', 'Shelf', 'Box');
    await run('agentLineage.hideArchived');
    await sessions.expectRows(['Shelf'], ['Box | subagent now · running · 1 file']);
  });

  it('renames, and offers a picker when it has no row', async () => {
    (await record('Draft')).end();
    await run('agentLineage.rename', (await sessions.rowAt('Draft')).row, 'Final');
    const { api } = (await access()).ledger;
    const firstOffered = (await api.sessions()).find(({ parent }) => parent === null);
    await runAndAccept('agentLineage.pin');
    assert.equal((await api.session(firstOffered.id)).pinned, true);
    await run('agentLineage.unpin', firstOffered.id);

    await on('pin', 'Final');
    await expectRow(['Final'], 'Claude now · ended · pinned');
    await runAndAccept('agentLineage.unpin');
    await expectRow(['Final'], 'Claude now · ended');
  });

  it('deletes nothing without a confirmation', async () => {
    // While tests run, the editor refuses every dialog. test/e2e/window/sidebar.test.ts answers it.
    await record('Spared');
    await on('delete', 'Spared');
    assert.ok(await sessions.lists('Spared'));
  });

  it('marks a deleted origin, and leads nowhere from it', async () => {
    const child = (await record('Survivor')).subagent('Gone').edit('left.txt', null, 'a\n');
    assert.match((await files.rowAt('Survivor', 'left.txt', 'Edit')).contextValue, /hasOrigin/);
    await (await access()).ledger.api.delete(child.session.agent.id);

    await files.expectRows(['Survivor', 'left.txt'], ['Created | Gone (deleted) · contents unknown · hh:mm']);
    await sessions.expectRows(['Survivor'], []);
    for (const labels of [['left.txt'], ['left.txt', 'Created']]) {
      const { contextValue, row } = await files.rowAt('Survivor', ...labels);
      assert.deepEqual([contextValue.includes('hasOrigin'), row.origins], [false, []]);
    }
  });

  it('applies retention on request, and spares what is pinned', async () => {
    for (const title of ['Pinned', 'Loose'])
      (await record(title)).edit(`${title}.txt`, 'a\n', `${title}\n`).end();
    await on('pin', 'Pinned');
    await sessions.rowAt('Loose');
    try {
      await configure('keepContentsBytes', 0);
      await eventually(async () => {
        await run('agentLineage.prune');
        assert.match((await files.rowAt('Loose', 'Loose.txt')).tooltip, /they have expired/);
      });
      assert.doesNotMatch((await files.rowAt('Pinned', 'Pinned.txt')).tooltip, /expired/);
    } finally {
      await configure('keepContentsBytes', undefined);
    }
  });
});
