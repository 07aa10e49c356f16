import assert from 'node:assert/strict';
import { INIT } from '../capture/workplace';
import { put } from '../recorder/recording';
import { runCli } from '../support/cli';
import { onPosix } from '../support/skipping';
import { Desk, text, treeOf } from './desk';

const diff = (d, args, cwd = d.project) =>
  runCli({ ...d.hooks, env: d.hooks.childEnv }, ['diff', ...args], { cwd });

onPosix('an exported patch', () => {
  it('takes git both ways through renames, modes, links, binary files, odd names and a missing newline', async () => {
    const files = {
      old: text('1 2'),
      script: 'x',
      'a b/é "q"\t.txt': 'no end',
      image: '\0\x01',
      empty: '',
      typed: 't',
    };
    const d = new Desk({ ...files, 'with space': '\xe9\r\n' });
    d.run(INIT);
    const before = treeOf(d.project);
    await d.shell('a', 'mv old "new one"; chmod +x script; rm empty typed; ln -s script typed; : > blank');
    await d.shell('a', 'for f in "new one" image "with space" "a b"/*; do head -c 99 script >> "$f"; done');
    await d.shell('a', 'head -c 3000 /dev/urandom >> image');
    const after = treeOf(d.project);
    const { bytes, stderr } = diff(d, ['a'], d.file('a b'));
    assert.equal(stderr, '');
    assert.match(String(bytes), /^rename to new one$/m);
    put(d.file('../patch'), bytes);
    d.run('git apply -R ../patch');
    assert.deepEqual(treeOf(d.project), before);
    d.run('git apply ../patch');
    assert.deepEqual(treeOf(d.project), after);
  });

  it("holds only the root's lines, and names what it leaves out", async () => {
    const d = new Desk({ f: text('1 2 3'), '.env': 'A=1' });
    await d.edit('a', 'f', text('a 2 3'));
    put(d.file('f'), text('a me 3'));
    await d.edit('a', 'f', text('a me z'));
    await d.edit('a', '.env', 'A=2');
    await d.edit('a', '../elsewhere', 'x');
    const { stdout, stderr } = diff(d, ['a']);
    assert.equal(stdout, 'diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -1,3 +1,3 @@\n-1\n+a\n 2\n-3\n+z\n');
    assert.match(
      stderr,
      /elsewhere is left out, as it lies outside .*\n.*\.env is left out, as its contents are unknown/,
    );
    assert.deepEqual([diff(d, ['a', 'f']).stdout, diff(d, ['a', 'f']).stderr], [stdout, '']);
  });
});
