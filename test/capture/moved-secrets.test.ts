import assert from 'node:assert/strict';
import { findChanges, watchPaths } from '../../src/capture/watch-paths';
import { HUSH, KEY } from '../support/made-up-secrets';
import { onPosix } from '../support/skipping';
import { storeFilesHolding } from '../support/store-search';
import { repository } from './workplace';

onPosix('a secret under two names in one call', () => {
  for (const [command, name] of [
    ['mv draft .npmrc', 'draft'],
    ['mv draft .env', 'draft'],
    ['mv .env plain; echo more >> plain', 'plain'],
    ['echo more >> .env; cp .env copy', 'copy'],
    ['cp .env copy; mv .env notes', 'copy'],
    ['cp .env copy; echo more >> .env', 'copy'],
    ['cat .env > copy; echo more >> copy', 'copy'],
    ['git mv .env notes; sed -i.old s/A/BB/ notes; rm notes.old', 'notes'],
    [`sh -c "$(echo 'cp .env copy; rm .env')"`, 'copy'],
  ]) {
    it(`has its contents under neither: ${command}`, async () => {
      const w = repository({ '.env': `A=${HUSH}\nPORT=8080\n`, draft: `password ${HUSH}\n` });
      await w.shell('a', command);
      assert.ok((await w.changes()).find(([changed]) => changed === name).includes('<excluded>'));
      await w.shell('a', 'ls');
      assert.deepEqual(storeFilesHolding(w.store, HUSH), []);
    });
  }

  it('has its contents under neither when an edit moves it', () => {
    const w = repository({ draft: HUSH });
    const [from, to] = [w.file('draft'), w.file('.env')];
    const rules = { maxFileBytes: 100, withhold: (path) => (path === to ? 'excluded' : undefined) };
    const watch = watchPaths([from, to], rules, { [to]: from });
    w.run('mv draft .env');
    assert.deepEqual(
      findChanges(watch, [], rules).map(({ before, after }) => [
        before.reason ?? before.kind,
        after.reason ?? after.kind,
      ]),
      [
        ['excluded', 'absent'],
        ['absent', 'excluded'],
      ],
    );
  });
});

onPosix('a secret that an earlier call gave an ordinary name', () => {
  for (const command of ['mv .env notes', 'cp .env notes', `sh -c "$(echo mv .env notes)"`]) {
    it(`stays withheld through edits, saves, commits and stashes: ${command}`, async () => {
      const w = repository({ '.env': `A=${HUSH}\n` });
      await w.shell('a', command);
      await w.edit('b', 'notes', `B=${HUSH}\n`);
      await w.shell('a', 'git stash -q -u');
      await w.shell('a', 'git stash pop -q');
      await w.shell('a', 'git add -A; git commit -qm moved');
      const { end } = await w.begin('a', 'Bash', { command: 'sleep 1' });
      w.save('notes', `C=${HUSH}\n`);
      await end();
      await w.shell('a', 'echo more >> notes');
      await w.shell('a', 'ls');
      await w.sync();
      assert.deepEqual(storeFilesHolding(w.store, HUSH), []);
    });
  }

  it('gives the name free when a call removes the file', async () => {
    const w = repository({ '.env': `A=${HUSH}\n` });
    await w.shell('a', 'cp .env notes');
    await w.shell('a', 'rm notes');
    await w.edit('b', 'notes', 'plain\n');
    await w.expect([['notes', '<absent>', 'plain\n', 'exact']], 'b');
  });

  it('does not make a secret of a file that a command adds one to', async () => {
    const w = repository({ '.env.example': 'A=\n', README: 'Set:\n' });
    await w.shell('a', 'cat .env.example >> README');
    await w.expect([['README', 'Set:\n', 'Set:\nA=\n']]);
  });

  it('does not make a secret of the template that it was copied from', async () => {
    const w = repository({ template: 'A=\n' });
    await w.shell('a', 'cp template .env');
    await w.edit('b', 'template', 'A=\nB=\n');
    await w.expect([['template', 'A=\n', 'A=\nB=\n', 'exact']], 'b');
  });
});

onPosix('a secret that no comparison sees', () => {
  it('is in no stored command that writes it, and in no copy that a command makes', async () => {
    const w = repository({ '.gitignore': 'private/\n' });
    await w.shell('a', `echo password ${HUSH} >> ~/.netrc`);
    await w.shell('a', `mkdir private; echo A=${HUSH} > private/.env`);
    await w.shell('a', 'cp ~/.netrc logins');
    await w.expect([['logins', '<absent>', '<excluded>']]);
    assert.deepEqual(storeFilesHolding(w.store, HUSH), []);
  });

  it("is withheld between git's part of a change and the call's own", async () => {
    const w = repository({ notes: KEY });
    w.run(`git checkout -qb other; echo ${HUSH} > notes; git commit -qam cut; git checkout -q -`);
    await w.shell('a', 'git merge -q other; echo more >> notes');
    await w.sync();
    assert.deepEqual(storeFilesHolding(w.store, HUSH), []);
  });
});
