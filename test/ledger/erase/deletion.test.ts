import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { deliver } from '../../../src/store/inbox';
import { saveUpload } from '../../../src/store/uploads';
import { packedContents, storeFilesHolding } from '../../support/store-search';
import { shell, shellCall, sighting } from '../contract/events';
import { danglingReferences } from '../contract/integrity';
import { at, spawnedBy, Story } from '../story';

const LATER = at(7200);

describe('deleting a session', () => {
  let s: Story;
  beforeEach(async () => {
    s = new Story();
    await s.import(s.start('a'));
  });
  const holding = async (words) => {
    await s.api.sync();
    return storeFilesHolding(s.box.store, words);
  };
  const receive = async (...texts) => {
    deliver(s.box.store, 'received', texts);
    await s.api.sync();
  };

  describe('erases the arguments of its spawning call', () => {
    it('where its start names that call, which is no shell command', async () => {
      const tool = ['a', 'c', 'start_session', { prompt: 'private errand' }];
      const call = s.call(...tool);
      await s.import(call, s.result(...tool), s.start('b', { parentEventId: call.id, ...spawnedBy('a') }));
      await s.import(s.edit('b', 'x', null, '1'));
      const { causes } = s.api.why('a', s.api.files('a').files[0].afterKey.receipt);
      assert.equal(causes[0].call.tool, 'start_session');
      await s.api.delete('b');
      assert.deepEqual(await holding('private errand'), []);
    });

    it('where that call arrives after the deletion', async () => {
      const [call, turn] = s.subagent('a', 'a/kid', 'private errand');
      await s.import(turn);
      await s.api.delete('kid');
      await s.import(call);
      assert.deepEqual(await holding('private errand'), []);
    });

    for (const [when, dated] of Object.entries({ before: {}, after: { time: LATER } })) {
      it(`where the link to it comes late, dated ${when} the deletion`, async () => {
        const [call, turn] = s.subagent('a', 'a/kid', 'private errand');
        await s.import(call, s.result('a', call.call.id, 'Agent'), s.edit('a/kid', 'x', null, '1'));
        await s.api.delete('kid');
        await s.import({ ...turn, items: [], ...dated });
        assert.deepEqual(await holding('private errand'), []);
      });
    }

    it("and of the call that continued it, but not of a sibling's", async () => {
      const again = s.call('a', 'again', 'Agent', { prompt: 'private sequel' }, { time: at(100) });
      await s.import(s.subagent('a', 'a/sibling', 'Other errand'), s.subagent('a', 'a/kid'), again);
      await s.import(s.prompt('a/kid', 'private sequel', { parentEventId: again.id, time: at(101) }));
      await s.api.delete('kid');
      assert.deepEqual(await holding('private sequel'), []);
      assert.deepEqual(
        s.api.turns('a').flatMap(({ calls }) => calls.map(({ detail }) => detail)),
        ['Other errand', null, null],
      );
    });
  });

  it('stays deleted when events that name its own agent come again after a resume', async () => {
    const old = [s.start('b/main'), s.prompt('b/main', 'private words')];
    await s.import(old);
    await s.api.delete('b');
    await s.import(s.start('b/main', { trigger: 'resume', time: LATER }), old);
    assert.deepEqual([await holding('private words'), s.lineage()], [[], ['a root, full', 'b root, legacy']]);
  });

  it('does not rejoin its lineage through later work that names the old parent', async () => {
    await s.import(s.start('b', spawnedBy('a')));
    await s.api.delete('b');
    await s.import(s.prompt('b', 'Go on', { time: LATER, ...spawnedBy('a') }));
    assert.deepEqual(s.lineage(), ['a root, full', 'b root, legacy']);
  });

  it('takes a descendant that is reported only afterwards', async () => {
    await s.import(s.start('b', spawnedBy('a')));
    await s.api.delete('b');
    await s.import(s.start('c', spawnedBy('b')), s.prompt('c', 'private words'));
    assert.deepEqual([await holding('private words'), s.lineage()], [[], ['a root, full']]);
  });

  it("keeps none of its invalid events, however they spell its id and whenever they come, but keeps others'", async () => {
    const invalid = (who, words) => JSON.stringify(s.prompt(who, words, { trigger: 7 }));
    const own = invalid('a/kïd', 'private words').replace('ï', '\\u00ef');
    await s.import(s.subagent('a', 'a/kïd'));
    await receive(own, invalid('a', 'other words'));
    await s.api.delete('kïd');
    assert.deepEqual(await holding('private words'), []);
    await receive(own);
    assert.deepEqual([await holding('private words'), await holding('other words')], [[], ['ledger.db']]);
  });

  it('keeps no upload of a dropped event, and leaves the uploads of others', async () => {
    const upload = () => saveUpload(s.box.store, Buffer.from('picture'));
    const showing = (who, ref) => {
      const part = {
        id: 'part',
        kind: 'attachment',
        mediaType: 'image/png',
        selection: 'body',
        body: { ref },
      };
      return s.prompt(who, '', { items: [{ id: 'message', role: 'user', parts: [part] }] });
    };
    const [named, waiting] = [upload(), upload()];
    await s.import(s.subagent('a', 'a/kid'), showing('a', named));
    await s.api.delete('kid');
    await s.import(showing('a/kid', upload()));
    assert.deepEqual(readdirSync(s.box.store.uploads).sort(), [named, waiting].sort());
  });

  it('leaves the root saying that one of its calls was not observed', async () => {
    await s.hook(
      s.result('a/kid', 'c', 'Bash', { command: 'private' }, shell(10, { gap: 'No time for /private' })),
    );
    await s.api.delete('kid');
    const [{ origin, command }, ...more] = s.api.files('a').unknown;
    assert.deepEqual(
      [origin.title, command, more, await holding('private')],
      ['Deleted session', null, [], []],
    );
  });

  it("leaves no reference to its events in another root's shared change", async () => {
    await s.hook(
      s.start('b'),
      s.call('b', 'open', 'Bash', {}, shell(10)),
      shellCall(s, 'a/kid', [11, 12], 'private bytes'),
    );
    assert.equal(s.api.files('b').files[0].attribution, 'shared');
    await s.api.delete('kid');
    assert.deepEqual([await holding('private bytes'), danglingReferences(s.context.ledger)], [[], []]);
  });

  it("does not stop another root's later change of the same file from finding its owner", async () => {
    await s.hook(
      s.start('b'),
      s.start('c'),
      s.edit('a', 'seen', '1', null),
      shellCall(s, 'b', [100, 103], 'new'),
    );
    await s.api.delete('a');
    await s.hook(sighting(s, 'c', 'write', [101, 102], 'new', 'exact'));
    assert.deepEqual([s.files('b'), s.files('c')], [[], ['added /work/seen +1 -0 exact']]);
  });
});

describe('deleting a root', () => {
  it('takes the whole lineage, and leaves no label pointing at it', async () => {
    const s = new Story();
    await s.import(
      s.subagent('a', 'a/early'),
      s.edit('a', 'x', '1', '2'),
      s.subagent('a', 'a/kid'),
      s.fork('b', 'a'),
      s.edit('b', 'x', '2', '3'),
    );
    await s.api.delete('a');
    assert.deepEqual(s.lineage(), ['b root, full', 'early root, full']);
    assert.equal(s.show('b', '/work/x', 'before'), '2');
    assert.deepEqual([danglingReferences(s.context.ledger), packedContents(s.box.store).length], [[], 2]);
  });

  it('works on a lineage deeper than any stack', async () => {
    const s = new Story();
    await s.import(
      s.start('0'),
      Array.from({ length: 1100 }, (_, depth) => s.start(`${depth + 1}`, spawnedBy(`${depth}`))),
    );
    await s.api.delete('0');
    assert.deepEqual(s.lineage(), []);
  });
});
