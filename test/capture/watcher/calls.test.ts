/** Whole calls whose "before" rests on the watcher's word. */
import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { relative } from 'node:path';
import { watchFolders } from '../../../src/capture/folders/begin';
import { compareFolders } from '../../../src/capture/folders/end';
import { bytesIn } from '../../../src/model/file-state';
import { COMMIT, INIT } from '../workplace';
import { onLinux, Watched } from './watched';

/** Longer than a tick of the disk's clock. */
const LATER = 'sleep 0.05';
/** A new folder brings about a scan. */
const SCAN = 'mkdir scan';

function watched(setUp = ':') {
  const w = new Watched();
  mkdirSync(w.box.store.snapshots, { recursive: true });
  w.run(`mkdir src; echo 1 | tee a src/b src/c; touch -d yesterday a src/*; ${INIT}; ${setUp}; ${LATER}`);
  w.warm();
  return w;
}

function call(w: Watched, command: string) {
  const rules = { ...w.rules, watcher: w.watcher };
  const since = Date.now();
  const watch = watchFolders([w.root], { places: [], newWorktrees: [], squashed: [] }, rules);
  w.run(command);
  const { changes, gaps } = compareFolders(watch, since, rules);
  const shown = (state) => bytesIn(state)?.toString() ?? `<${state.reason ?? state.kind}>`;
  return [
    ...changes.map(({ path, before, after }) => [relative(w.root, path), shown(before), shown(after)]),
    ...gaps,
  ];
}

onLinux('a write that Linux does not report', () => {
  const linked = () => {
    const w = watched('ln src/b ../outside');
    w.run(`echo theirs >> ../outside; ${LATER}`);
    return w;
  };

  it('is not put down to the call at whose end a scan finds it, and ends the watching', () => {
    const w = linked();
    assert.deepEqual(call(w, `${SCAN}; echo 2 >> a`), [['a', '1\n', '1\n2\n']]);
    assert.match(JSON.stringify(w.state()), /scanning.*hard link/);
    assert.deepEqual(call(w, 'echo 2 >> ../outside'), [['src/b', '1\ntheirs\n', '1\ntheirs\n2\n']]);
  });

  it('is not put down to a call that commits it', () => {
    assert.deepEqual(call(linked(), COMMIT), []);
  });

  it('leaves the "before" unknown if the call writes the file too, or may have moved its folder', () => {
    assert.deepEqual(call(linked(), 'echo 2 >> src/b'), [['src/b', '<not-captured>', '1\ntheirs\n2\n']]);
    assert.deepEqual(call(linked(), 'mv src away; mv away src'), [
      ['src/b', '<not-captured>', '1\ntheirs\n'],
    ]);
  });

  it('is not suspected of old files that a call moves into place, nor of links inside the checkout', () => {
    const w = watched(`cp -r src ../old; echo 0 > ../old/b; ln a link; ${COMMIT}`);
    // A file that is made within a tick of the scan may have been there at the scan.
    w.run(`${LATER}; cp -r src ../new; echo 2 > ../new/b; ${LATER}`);
    assert.deepEqual(call(w, 'rm -r src; mv ../new src'), [['src/b', '1\n', '2\n']]);
    w.run('git checkout -q .');
    w.warm();
    assert.deepEqual(call(w, 'rm -r src; mv ../old src'), [['src/b', '1\n', '0\n']]);
    w.warm();
    assert.deepEqual(
      call(w, 'echo 2 > a'),
      ['a', 'link'].map((name) => [name, '1\n', '2\n']),
    );
  });
});

onLinux('a watched call', () => {
  it('has the bytes that were on disk where git converts, or once converted, line endings', () => {
    const w = watched(`printf '1\\r\\n' > a; printf '1\\r\\n2\\n' > src/b; touch -d yesterday a src/b
      git -c core.autocrlf=true add a; git commit -qm crlf --allow-empty`);
    assert.deepEqual(call(w, 'echo 22 > a'), [['a', '1\r\n', '22\n']]);
    w.run(`echo '* text=auto' > .gitattributes; ${COMMIT}`);
    w.warm();
    assert.deepEqual(call(w, 'echo 2 > src/b'), [['src/b', '1\r\n2\n', '2\n']]);
    w.run(`printf '3\\r\\n4\\n' > src/c; touch -d yesterday src/c; ${COMMIT}`);
    w.warm();
    assert.deepEqual(call(w, 'echo 2 > src/c'), [['src/c', '3\r\n4\n', '2\n']]);
  });

  it('has the mixed endings of files that were written long before they were added', () => {
    const w = watched(`echo '* text=auto' > .gitattributes; ${COMMIT}`);
    w.run(`printf '1\\r\\n2\\n' | tee a new; touch -d yesterday a new; sleep 2.1`);
    assert.deepEqual(call(w, COMMIT), []);
    assert.deepEqual(
      call(w, 'echo 3 | tee a new'),
      ['a', 'new'].map((name) => [name, '1\r\n2\n', '3\n']),
    );
  });

  it('sees tracked files beside a crowded folder, and says when the crowd changed', () => {
    const w = watched('mkdir build; (cd build; seq 150 | xargs touch)');
    w.rules.mostFiles = 100;
    assert.deepEqual(call(w, 'echo 2 >> a'), [['a', '1\n', '1\n2\n']]);
    const [change, gap] = call(w, 'echo 2 >> build/7; echo 2 >> src/b');
    assert.deepEqual(change, ['src/b', '1\n', '1\n2\n']);
    assert.match(String(gap), /build/);
  });
});
