import assert from 'node:assert/strict';
import { COMMIT } from '../../capture/workplace';
import { put } from '../../recorder/recording';
import { onPosix } from '../../support/skipping';
import { BASE, Checkout, edited, EDITED } from '../fate/checkout';
import { expire } from './expire';

function records(c, ...revisions) {
  const { code, stdout, stderr } = c.cli(['trace', ...revisions]);
  assert.equal(code, 0, stderr);
  return stdout
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

/** Each commit as `f: a 2-3, b 7-7`. */
const traced = (c, ...revisions) =>
  records(c, ...revisions).map(({ files }) =>
    files
      .map(({ path, conversations }) => {
        const described = conversations.map(({ url, ranges }) =>
          [
            c.nativeId(url.split(':').at(-1)),
            ...ranges.map((range) => `${range.start_line}-${range.end_line}`),
          ].join(' '),
        );
        return `${path}: ${described.join(', ')}`;
      })
      .join('; '),
  );

onPosix('trace', () => {
  it("gives each commit its own added lines by author, and none of the person's, also after expiry", async () => {
    const c = await edited('one alpha beta two three four five');
    await c.write('b', 'one alpha beta two three gamma four five');
    await c.write(null, 'mine one alpha beta two three gamma four five');
    c.run(COMMIT);
    await c.write('a', 'mine one alpha BETA two three gamma four five');
    await c.write('b', 'new file', 'dir/with space');
    c.run(COMMIT);
    await c.write(null, 'mine one alpha BETA two three gamma four five six');
    c.run(`git mv dir moved; ${COMMIT}`);
    const expected = ['', 'dir/with space: b 1-2; f: a 4-4', 'f: a 3-4, b 7-7'];
    assert.deepEqual(traced(c, 'HEAD~3..'), expected);
    assert.deepEqual([traced(c), traced(c, 'HEAD~1'), traced(c, 'HEAD~3')], [[''], [expected[1]], ['']]);
    const before = records(c, 'HEAD~3..');
    await expire(c);
    assert.deepEqual(records(c, 'HEAD~3..'), before);
  });

  it('names the author of a line that a formatter laid out anew, and gives a merge only its own lines', async () => {
    const c = new Checkout();
    c.run('git checkout -q -b work');
    await c.write('a', 'one call("x") two three four five');
    await c.write('b', "one call('x'); two three four five");
    c.run(`${COMMIT}; git checkout -q main`);
    await c.write(null, `${BASE} six`);
    c.run(`${COMMIT}; git merge -q --no-edit work`);
    assert.deepEqual(traced(c, 'HEAD', 'work'), ['', 'f: a 2-2']);
  });

  it('does not give an older commit to a session that wrote the same line later', async () => {
    const c = new Checkout();
    await c.write(null, EDITED);
    c.run(`export GIT_COMMITTER_DATE=2020-01-01T00:00:00; ${COMMIT}; git revert --no-edit HEAD`);
    await c.write('a', EDITED);
    c.run(COMMIT);
    assert.deepEqual(traced(c, 'HEAD~3..'), ['f: a 2-2', '', '']);
    await expire(c);
    assert.deepEqual(traced(c, 'HEAD~3..'), ['f: a 2-2', '', '']);
  });

  it("gives an expired session no blank line of the person's commit", async () => {
    const block = (name) => `\nfunction ${name}() {\n  return null;\n}\n`;
    const c = new Checkout({ f: block('first') });
    await c.edit('a', 'f', block('first') + block('theirs'));
    c.run(COMMIT);
    put(c.file('f'), block('first') + block('mine') + block('theirs'));
    c.run(COMMIT);
    await expire(c);
    assert.deepEqual(traced(c), ['']);
    assert.match(traced(c, 'HEAD~1')[0], /^f: a \d-8$/);
  });

  it("has no prompt, title, agent's id or local path, and names a subagent's session", async () => {
    const c = new Checkout();
    await c.prompt('private-session', 'p1', 'Confidential words');
    await c.hook('private-session/private-child', 'SubagentStart');
    await c.write('private-session/private-child', EDITED);
    c.run(COMMIT);
    const [record] = records(c);
    assert.doesNotMatch(JSON.stringify(record), /private|Confidential|\//);
    const [root, child] = ['private-session', 'private-child'].map(
      (name) => `urn:agent-lineage:session:${c.api.session(name).id}`,
    );
    assert.deepEqual(record.files[0].conversations, [
      {
        url: child,
        contributor: { type: 'ai' },
        related: [{ type: 'root', url: root }],
        ranges: [{ start_line: 2, end_line: 2 }],
      },
    ]);
    assert.deepEqual(record.metadata, { 'agent-lineage': { agents: { [root]: 'Claude Code' } } });
    assert.deepEqual(record.vcs, { type: 'git', revision: c.head() });
  });

  it('names the other session that may have written a shared line', async () => {
    const c = new Checkout();
    const calls = [
      await c.begin('a', 'Bash', { command: 'make' }),
      await c.begin('b', 'Bash', { command: 'make' }),
    ];
    put(c.file('built'), 'built\n');
    for (const { end } of calls) await end();
    c.run(COMMIT);
    const [{ url, related }] = records(c)[0].files[0].conversations;
    const names = [url, related[0].url].map((each) => c.nativeId(each.split(':').at(-1)));
    assert.equal(await c.blame('built'), names[0]);
    assert.deepEqual([names.sort(), related[0].type], [['a', 'b'], 'candidate']);
    const before = records(c);
    await expire(c);
    assert.deepEqual(records(c), before);
  });

  it('refuses the commit at which a shallow clone ends, which seems to have added every line', async () => {
    const c = await edited();
    c.run(`${COMMIT}; ${COMMIT}`);
    await c.write('b', `${EDITED} omega`);
    c.run(`${COMMIT}; git clone -q . ../origin; git fetch -q --depth 2 ../origin main`);
    assert.deepEqual(traced(c), ['f: b 7-7']);
    const { code, stdout, stderr } = c.cli(['trace', 'HEAD~1']);
    assert.deepEqual([code, stdout], [1, '']);
    assert.match(stderr, /clone is shallow/);
  });

  it('refuses what is no commit, an option for git, and a folder outside git', async () => {
    const c = await edited();
    for (const words of [['nonsense'], ['--', '--all']]) {
      const { code, stdout, stderr } = c.cli(['trace', ...words]);
      assert.deepEqual([code, stdout], [1, ''], stderr);
      assert.match(stderr, /git knows no commit or range/);
    }
    assert.match(c.cli(['trace', 'HEAD..HEAD']).stderr, /no commits/);
    c.run('rm -rf .git');
    assert.match(c.cli(['trace']).stderr, /is not in a git checkout/);
  });
});
