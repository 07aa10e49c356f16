import assert from 'node:assert/strict';
import { storeFilesHolding } from '../../support/store-search';
import { past } from './past';

describe('the titles and parents of past sessions', () => {
  let box;
  beforeEach(() => (box = past()));
  afterEach(() => box.api.close());

  const named = (customTitle) => ({ type: 'custom-title', customTitle });
  const titles = (...sessions) => sessions.map((session) => box.api.session(session).title);

  it('takes no title that /branch made of a prompt, from a transcript or from a hook', async () => {
    const origin = box.transcript('s1').prompt('Private words').reply();
    const copies = origin.rows.map((row) => ({ ...row, sessionId: 's2', forkedFrom: { sessionId: 's1' } }));
    const fork = box.transcript('s2').add(...copies, named('Private words (Branch)'));
    fork.prompt('Another way').reply();
    box.transcript('s3').add(named('Private words (Branch 2)')).prompt('Afresh').reply();
    box.transcript('s4').add(named('Branch (mine)')).prompt('Named').reply();
    await box.importAll();
    await box.api.delete('s1');

    box.catchUp();
    fork.prompt('Go on').reply();
    await box.importAll();
    for (const [event, fields] of [
      ['UserPromptSubmit', { prompt: 'Live', session_title: 'Private words (Branch)' }],
      ['Stop', {}],
    ]) {
      const who = { session_id: 's2', transcript_path: fork.path };
      await box.raw(JSON.stringify(box.payload(event, { ...who, ...fields })));
    }
    await box.api.sync();
    assert.equal(box.api.turns('s2').length, 3);
    assert.deepEqual(titles('s2', 's3', 's4'), ['Another way', 'Afresh', 'Branch (mine)']);
    assert.deepEqual(storeFilesHolding(box.store, 'Private words'), []);
  });

  describe('of a nested subagent', () => {
    let inner;
    const meta = { description: 'Inner', toolUseId: 'nest', parentAgentId: 'outer' };
    const startedBy = (session) => {
      const { legacyParent, parent, edge, root, id, mode } = box.api.session(session);
      assert.deepEqual([parent, edge, root, mode], [null, null, id, 'legacy']);
      return legacyParent && box.api.session(legacyParent).nativeId;
    };
    function writeOuter() {
      const outer = box
        .transcript('s1', { agent: 'outer' })
        .meta({ description: 'Outer', toolUseId: 'spawn' });
      return outer.prompt('Errand').call('Agent', { description: 'Private words' }, { id: 'nest' });
    }
    beforeEach(() => {
      box.transcript('s1').prompt('Delegate').call('Agent', { prompt: 'Errand' }, { id: 'spawn' });
      // Its file sorts before its parent's.
      inner = box.transcript('s1', { agent: 'inner' }).meta(meta);
    });

    it('names the subagent that started it, with no edge', async () => {
      writeOuter();
      inner.prompt('Private words').reply();
      await box.importAll();
      assert.deepEqual([startedBy('inner'), startedBy('outer')], ['outer', 's1']);
      const revision = box.revision();
      assert.partialDeepStrictEqual(await box.importAll(), [{ outcome: 'known', problemCount: 0 }]);
      assert.equal(box.revision(), revision);

      // It ran in the background, so only the call's id ties it to the call that describes it.
      assert.equal(box.api.turns('outer')[0].calls[0].detail, 'Private words');
      await box.api.delete('inner');
      await box.importAll();
      assert.deepEqual(storeFilesHolding(box.store, 'Private words'), []);
    });

    it('is corrected by another import', async () => {
      writeOuter();
      inner.meta({}).prompt('Private words').reply();
      await box.importAll();
      assert.equal(startedBy('inner'), 's1');
      inner.meta(meta);
      await box.importAll();
      assert.equal(startedBy('inner'), 'outer');
    });

    it('names nobody while that subagent is unknown or deleted', async () => {
      inner.prompt('Private words').reply();
      await box.importAll();
      assert.equal(startedBy('inner'), null);
      writeOuter();
      await box.importAll();
      assert.equal(startedBy('inner'), 'outer');
      await box.api.delete('outer');
      await box.importAll();
      assert.deepEqual([startedBy('inner'), box.api.sessions().length], [null, 2]);
    });

    it('reports parents that name each other, and closes no circle', async () => {
      writeOuter().meta({ toolUseId: 'spawn', parentAgentId: 'inner' });
      inner.prompt('Private words').reply();
      assert.partialDeepStrictEqual(await box.importAll(), [{ problemCount: 1 }]);
      assert.deepEqual([startedBy('inner'), startedBy('outer')], ['outer', 's1']);
    });
  });
});
