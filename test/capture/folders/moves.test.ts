import assert from 'node:assert/strict';
import { onPosix } from '../../support/skipping';
import { COMMIT, repository, Workplace } from '../workplace';

const numbered = (word, count = 10) => Array.from({ length: count }, (_, at) => `${word} ${at}\n`).join('');
const FILES = { 'a.txt': numbered('a'), 'b.txt': numbered('b') };

const PROJECTS = {
  'clean in git': () => repository(FILES),
  'without git': () => new Workplace(FILES),
};

/** The receipts that have the field, as a map from the file's name to its value. */
async function fieldOf(w, field) {
  const receipts = (await w.receipts('a')).filter((receipt) => receipt[field]);
  const shown = (value) => (typeof value === 'string' ? value.slice(w.project.length + 1) : value);
  return Object.fromEntries(receipts.map((receipt) => [receipt.name, shown(receipt[field])]));
}

onPosix('files that a command moves', () => {
  for (const [kind, project] of Object.entries(PROJECTS)) {
    describe(kind, () => {
      const check = (title, command, { renames = {}, arrived = [] }) =>
        it(title, async () => {
          const w = project();
          w.run('seq 30 > ~/old.txt; mkdir -p ~/p/q; seq 40 50 > ~/p/x.txt; seq 60 70 > ~/p/q/y.txt');
          // An archive keeps whole seconds, as a coarse clock does.
          w.run(
            'cp ~/old.txt ~/dated.txt; touch -t 202001010000 ~/dated.txt; tar -C ~ -cf ~/old.tar dated.txt; sleep 0.06',
          );
          await w.shell('a', command);
          assert.deepEqual(await fieldOf(w, 'movedFrom'), renames);
          assert.deepEqual(Object.keys(await fieldOf(w, 'arrived')), arrived);
        });

      check('renamed and edited', 'mv a.txt z.txt; echo more >> z.txt', { renames: { 'z.txt': 'a.txt' } });
      check('renamed and made executable', 'mv a.txt z.sh; chmod +x z.sh', { renames: { 'z.sh': 'a.txt' } });
      check('two renamed and edited', 'sed 1d a.txt > z.txt; sed 2d b.txt > y.txt; rm a.txt b.txt', {
        renames: { 'y.txt': 'b.txt', 'z.txt': 'a.txt' },
      });
      check('renamed, with other line endings', `awk '{ printf "%s\\r\\n", $0 }' a.txt > z.txt; rm a.txt`, {
        renames: { 'z.txt': 'a.txt' },
      });
      check('one removed, another written', 'rm a.txt; seq 9 > z.txt', {});
      check('renamed and written anew', 'mv a.txt z.txt; seq 9 > z.txt', {});
      check('swapped', 'mv a.txt t; mv b.txt a.txt; mv t b.txt', {});
      check('moved over another', 'mv a.txt b.txt', {});
      check('moved over another and edited', 'mv a.txt b.txt; echo more >> b.txt', {});
      check('edited with a backup', 'sed -i.bak 1d a.txt', {});
      check('edited in place', 'echo more >> a.txt; seq 9 > b.txt', {});
      check('made executable', 'chmod +x a.txt', {});
      check('written early and moved in late', 'seq 9 > ~/new.txt; sleep 0.1; mv ~/new.txt .', {});
      check('copied in', 'cp ~/old.txt .', {});
      check('moved in', 'mv ~/old.txt .', { arrived: ['old.txt'] });
      check('moved in and edited', 'mv ~/old.txt .; echo more >> old.txt', { arrived: ['old.txt'] });
      // Like `sed -i`, and on every system, this puts a new file in the old one's place.
      const rewrite = (...names) => names.map((name) => `perl -i -pe 's/1/one/' ${name}`).join('; ');
      check('moved in and rewritten', `mv ~/old.txt .; ${rewrite('old.txt')}`, { arrived: ['old.txt'] });
      check('rewritten and moved in over a file', `${rewrite('~/old.txt')}; mv ~/old.txt a.txt`, {
        arrived: ['a.txt'],
      });
      check('moved in, rewritten and moved on', `mv ~/old.txt t; ${rewrite('t')}; mkdir d; mv t d`, {
        arrived: ['d/t'],
      });
      check(
        'moved in, with a link left behind',
        `mv ~/old.txt .; ${rewrite('old.txt')}; ln -s "$PWD/old.txt" ~`,
        { arrived: ['old.txt'] },
      );
      check(
        'a folder moved in and rewritten',
        `mv ~/p .; ${rewrite('p/*.txt', 'p/q/*')}; seq 9 > p/new.txt`,
        { arrived: ['p/q/y.txt', 'p/x.txt'] },
      );
      check('moved in by a pattern and rewritten', `mv ~/?/*.txt .; ${rewrite('x.txt')}; seq 9 > new.txt`, {
        arrived: ['x.txt'],
      });
      check(
        'moved in by a loop and rewritten',
        `for f in ~/p/*.txt; do mv "$f" .; done; ${rewrite('x.txt')}`,
        { arrived: ['x.txt'] },
      );
      check('copied in, and its source removed', 'cp ~/old.txt .; rm ~/old.txt', { arrived: ['old.txt'] });
      check("a folder's contents copied in, and one source removed", 'cp -R ~/p/. .; rm -r ~/p/q', {
        arrived: ['q/y.txt'],
      });
      check(
        'written over an old scratch file and moved in',
        `seq 9 > ~/old.txt; mv ~/old.txt .; ${rewrite('old.txt')}`,
        {},
      );
      check('not moved after all', 'true || mv ~/old.txt .; seq 9 > old.txt', {});
      check('moved in over a file', 'mv ~/old.txt a.txt', { arrived: ['a.txt'] });
      check('copied with its times', 'cp -p ~/old.txt .; cp -p ~/old.txt b.txt', {
        arrived: ['b.txt', 'old.txt'],
      });
      check('unpacked', 'tar -xf ~/old.tar; echo new > new.txt', { arrived: ['dated.txt'] });
    });
  }

  it('takes a file that comes from an ignored folder for an arrival, although it is like a removed one', async () => {
    const w = repository({ ...FILES, '.gitignore': 'drafts/\n', 'drafts/z.txt': `${numbered('a')}mine\n` });
    await w.shell('a', 'cp drafts/z.txt .; rm drafts/z.txt a.txt');
    assert.deepEqual([await fieldOf(w, 'arrived'), await fieldOf(w, 'movedFrom')], [{ 'z.txt': true }, {}]);
  });

  it('takes all of a very large folder for an arrival', async () => {
    const w = repository(
      { '.gitignore': '*.log\n' },
      'mkdir ~/p; cd ~/p; seq 9 > x.txt; seq -f %g.log 1100 | xargs touch',
    );
    await w.shell('a', 'cp -R ~/p .; rm -r ~/p');
    assert.deepEqual(await fieldOf(w, 'arrived'), { 'p/x.txt': true });
  });

  it('tells equal files of a moved folder apart by their names', async () => {
    const w = repository({ 'old/a.txt': 'same\n', 'old/b.txt': 'same\n' });
    await w.shell('a', 'git mv old new');
    assert.deepEqual(await fieldOf(w, 'movedFrom'), { 'new/a.txt': 'old/a.txt', 'new/b.txt': 'old/b.txt' });
  });

  it("does not pair what git removed with the command's own file", async () => {
    const w = repository(FILES, `git checkout -qb other; rm a.txt; ${COMMIT}; git checkout -q main`);
    await w.shell('a', 'cp a.txt z.txt; echo more >> z.txt; git checkout -q other');
    assert.deepEqual(await fieldOf(w, 'movedFrom'), {});
  });

  it('takes an edit that puts the modification time back for an edit', async () => {
    const w = new Workplace(FILES);
    w.run('sleep 0.06');
    await w.shell('a', 'touch -r a.txt ~/time; echo more >> a.txt; touch -r ~/time a.txt');
    assert.deepEqual(await fieldOf(w, 'arrived'), {});
  });

  for (const hours of [-1, 1]) {
    it(`tells an arrival when the disk's clock is ${hours} h from ours`, async () => {
      const w = repository(FILES, 'seq 30 > ~/old.txt; sleep 0.06');
      const { now } = Date;
      Date.now = () => now() - hours * 3_600_000;
      w.hooks.clock.now = () => new Date(Date.now());
      try {
        await w.shell('a', 'seq 9 > new.txt; sleep 0.1; chmod +x new.txt; mv ~/old.txt .');
      } finally {
        Date.now = now;
      }
      assert.deepEqual(await fieldOf(w, 'arrived'), { 'old.txt': true });
    });
  }

  it('takes no new file for an arrival after the clock was set back', async () => {
    const w = repository(FILES, 'seq 30 > ~/old.txt; sleep 0.06');
    w.hooks.clock.now = () => new Date(Date.now() + 1000);
    await w.shell('a', ':');
    w.hooks.clock.now = () => new Date();
    await w.shell('a', 'echo 1 > new.txt; sleep 0.8; echo 2 >> new.txt; mv ~/old.txt .');
    assert.deepEqual(await fieldOf(w, 'arrived'), { 'old.txt': true });
  });

  it('records the permissions of a private file that is clean in git', async () => {
    const w = repository(FILES, 'chmod 755 .; chmod 600 a.txt; chmod 644 b.txt');
    await w.shell('a', 'rm a.txt b.txt');
    assert.deepEqual(await fieldOf(w, 'permissions'), { 'a.txt': 0o600 });
  });

  it('records the permissions of a file that is deleted or replaced', async () => {
    const w = repository({}, 'echo 1 > a; echo 2 > b; ln -s a link; chmod 600 a; chmod 750 b');
    await w.shell('a', 'rm a b link; echo 3 > b; echo 4 > new');
    assert.deepEqual(await fieldOf(w, 'permissions'), { a: 0o600, b: 0o750 });
  });
});
