import Sqlite from 'better-sqlite3';
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { DAY_MS, HOUR_MS } from '../../../src/model/time';
import { DEFAULT_SETTINGS } from '../../../src/store/settings';
import { setAsideFolders } from '../../../src/store/set-aside';
import { breakPageOf } from '../../e2e/faults/support/damage';
import { storeFilesHolding } from '../../support/store-search';
import { Story } from '../story';
import { indexAll, whoHas } from './searching';

/**
 * The index holds words in lower case, and leaves out the letters that a term shares with the one before it. So the
 * lower-case end of an upper-case word can only be the index's.
 */
const WORD = 'QUOKKAZEBRAWOMBAT';
const TERM_END = 'zebrawombat';

async function indexedStory(events: (s: Story) => unknown[]): Promise<Story> {
  const s = new Story();
  await s.import(s.prompt('kept', 'Stays here'), events(s).flat());
  indexAll(s);
  return s;
}

describe('the search index', () => {
  async function expectErased(s: Story, erase: () => unknown) {
    assert.notDeepEqual(whoHas(s, WORD), []);
    assert.notDeepEqual(storeFilesHolding(s.box.store, TERM_END), []);
    await erase();
    for (const text of [WORD, TERM_END]) assert.deepEqual(storeFilesHolding(s.box.store, text), []);
    assert.deepEqual([whoHas(s, WORD), whoHas(s, 'stays')], [[], ['kept']]);
    assert.deepEqual(s.api.health().problems, []);
  }

  it('keeps nothing of a deleted session, also of its earlier documents', async () => {
    const s = await indexedStory((s) => [s.prompt('a', WORD), s.edit('a', `${WORD}.ts`, null, 'x\n')]);
    await s.import(s.call('a', 'c', 'Bash', { command: `echo ${WORD}` }));
    await expectErased(s, () => s.api.delete('a'));
  });

  it('keeps nothing when it is a single segment, or of its last session', async () => {
    const s = await indexedStory((s) => [s.prompt('a', WORD)]);
    s.api.prune();
    await expectErased(s, () => s.api.delete('a'));
    await s.api.delete('kept');
    assert.deepEqual(storeFilesHolding(s.box.store, 'stays'), []);
  });

  it('keeps nothing of a deleted subagent, whose prompt is also in its parent', async () => {
    const s = await indexedStory((s) => [
      s.subagent('kept', 'kept/kid', WORD),
      s.edit('kept/kid', 'burrow.ts', null, 'x\n'),
    ]);
    await expectErased(s, () => s.api.delete('kid'));
    assert.deepEqual(whoHas(s, 'burrow'), []);
  });

  it('keeps nothing of a replaced title', async () => {
    const s = await indexedStory((s) => [s.prompt('a', 'Plain')]);
    s.api.rename('a', WORD);
    await expectErased(s, () => {
      s.api.rename('a', 'Better');
      assert.deepEqual(s.api.search(WORD, 1).results, []);
      s.api.prune();
    });
  });

  it('keeps nothing of a secret that prune masks', async () => {
    const s = await indexedStory((s) => [s.prompt('a', 'Plain')]);
    const prompt = `Use ghp_${WORD.padEnd(36, '7')}`;
    s.context.ledger.run("UPDATE turns SET prompt = ? WHERE prompt = 'Plain'", prompt);
    await expectErased(s, () => assert.equal(s.api.prune().secrets.texts, 1));
    assert.deepEqual(whoHas(s, 'use'), ['a']);
  });

  it('keeps nothing of a session that retention removes', async () => {
    const s = await indexedStory((s) => [s.prompt('a', WORD)]);
    s.api.pin('kept', true);
    s.now += (DEFAULT_SETTINGS.keepRootsDays + 1) * DAY_MS;
    await expectErased(s, () => assert.equal(s.api.prune().rootsDeleted, 1));
  });

  it('drops the terms at the hourly retention too, which does not rewrite the file', async () => {
    const s = await indexedStory((s) => [s.prompt('a', WORD)]);
    const blocksWithTerm = () =>
      s.context.ledger.number(
        'SELECT count(*) FROM search_terms_data WHERE instr(block, ?)',
        Buffer.from(TERM_END),
      );
    assert.equal(blocksWithTerm(), 1);
    s.api.pin('kept', true);
    s.now += (DEFAULT_SETTINGS.keepRootsDays + 1) * DAY_MS;
    await s.api.sync();
    s.now += 2 * HOUR_MS;
    await s.api.sync();
    assert.deepEqual([s.api.sessions().length, blocksWithTerm()], [1, 0]);
  });

  const garble = (sql: string) => (file: string) => {
    const database = new Sqlite(file).unsafeMode();
    database.exec(sql);
    database.close();
  };
  const DAMAGE: Record<string, (file: string) => void> = {
    'a broken page of its terms': (file) => breakPageOf(file, 'search_terms_data'),
    'a broken page of its settings': (file) => breakPageOf(file, 'search_terms_config'),
    'a broken page of its queue': (file) => breakPageOf(file, 'search_queue'),
    'garbled terms': garble('UPDATE search_terms_data SET block = zeroblob(length(block)) WHERE id > 10'),
    'a garbled version': garble('UPDATE search_terms_config SET v = 90'),
    "the loss of the file's header": (file) => writeFileSync(file, readFileSync(file).fill(0, 0, 4096)),
  };
  for (const [name, damage] of Object.entries(DAMAGE)) {
    it(`is made anew after ${name}, and nothing counts as lost`, async () => {
      const s = await indexedStory((s) => [s.prompt('a', WORD)]);
      s.api.close();
      damage(s.box.store.ledger);
      s.reopen();
      s.api.health();
      assert.equal(setAsideFolders(s.box.store).length, 1);
      assert.deepEqual(s.api.health().setAside[0].report.losses, []);
      assert.deepEqual([whoHas(s, WORD), whoHas(s, 'stays')], [['a'], ['kept']]);
    });
  }
});
