import assert from 'node:assert/strict';
import { createCipheriv } from 'node:crypto';
import fs from 'node:fs';
import { basename, join } from 'node:path';
import { deliverEvents } from '../../../src/recorder/events/hook-entry';
import { deliverPersonChanges } from '../../../src/recorder/person-saves';
import { drainInbox } from '../../../src/recorder/upkeep/drain-inbox';
import { CAPTURE_EXTENSION } from '../../../src/protocol/extensions';
import { openService } from '../../../src/service/service';
import { deliver, listEntries, removeEntry, tidyInbox } from '../../../src/store/inbox';
import { storeSize } from '../../../src/store/leftovers';
import { DEFAULT_SETTINGS, updateSettings } from '../../../src/store/settings';
import { ENTRIES_IN_A_MERGE } from '../../../src/store/waiting/merge-entries';
import { draftOf } from '../../../src/store/waiting/shared-contents';
import { inboxLoad, LEAST_INBOX_LIMIT } from '../../../src/store/waiting/tally';
import { repository } from '../../capture/workplace';
import { Story } from '../../ledger/story';
import { runCli } from '../../support/cli';
import { sandbox } from '../../support/sandbox';
import { posixOnly } from '../../support/skipping';
import { storeFilesHolding } from '../../support/store-search';
import { linesIn } from '../../support/waiting-entries';

const LARGE = 100_000;

/** Bytes that do not compress, the same for each seed. */
const noise = (size: number, seed = 0): Buffer =>
  createCipheriv('aes-128-ctr', Buffer.alloc(16, seed), Buffer.alloc(16)).update(Buffer.alloc(size));

type Change = [name: string, before: Buffer | string, after: Buffer | string];

class Waiting extends Story {
  readonly store = this.box.store;

  changed([name, ...sides]: Change) {
    const [before, after] = sides.map((side) => ({
      kind: 'bytes',
      base64: Buffer.from(side).toString('base64'),
    }));
    const changes = [{ path: `/work/${name}`, operation: 'update', agentCaused: true }];
    const event = this.event('file.changed', 'a', { changes });
    const change = { claim: 'exact', since: event.time, before, after };
    return { ...event, extensions: { [CAPTURE_EXTENSION]: { change } } };
  }

  /** As one run of the hook. Returns the newest entry. */
  send(...changes: Change[]) {
    deliverEvents(
      this.store,
      changes.map((change) => this.changed(change)),
    );
    return listEntries(this.store).at(-1);
  }

  names = () => fs.readdirSync(this.store.inbox);

  async drain(warning = /^$/) {
    assert.match((await this.api.sync()).warnings.join('\n'), warning);
    assert.deepEqual(this.names(), []);
  }

  /** Each side is its bytes, or why they are unknown. */
  sides(name: string) {
    const file = this.api.files('a').files.find(({ path }) => basename(path) === name);
    return [file.beforeKey, file.afterKey]
      .map((key) => this.api.fileState(key))
      .map((state) => (state.kind === 'bytes' ? Buffer.from(state.bytes) : state.reason));
  }
}

describe("the hook's waiting entries", () => {
  it('give the validator exactly the events that were delivered', () => {
    const s = new Waiting();
    const sizes = [0, 1, 2, 3, 3, 40_000, 65_535, 65_536, 300_000, ...Array(12).fill(60_000)];
    const events = sizes.map((size, n) => s.changed([`f${n}`, noise(size, n), noise(size, n + 1)]));
    const prompt = s.prompt('a', 'Keep {"kind":"waiting"}\nand \u2028 as they are');
    deliverEvents(s.store, [prompt, ...events]);
    const delivered = listEntries(s.store).flatMap(linesIn);
    assert.deepEqual(
      delivered.map((line) => JSON.parse(line).params.event),
      JSON.parse(JSON.stringify([prompt, ...events])),
    );
  });

  it('hold a large content once, for as long as any of them needs it', async () => {
    const s = new Waiting();
    const versions = [0, 1, 2, 3].map((seed) => noise(LARGE, seed));
    const empty = storeSize(s.store);
    const entries = [0, 1, 2].map((n) => s.send([`f${n}`, versions[n], versions[n + 1]]));
    for (const bytes of [storeSize(s.store) - empty, inboxLoad(s.store).bytes])
      assert.equal(Math.floor(bytes / LARGE), 4);
    removeEntry(entries[0]);
    tidyInbox(s.store, true);
    for (const bytes of [storeSize(s.store) - empty, inboxLoad(s.store).bytes])
      assert.equal(Math.floor(bytes / LARGE), 3);
    await s.drain();
    assert.deepEqual([s.sides('f1'), s.sides('f2')], [versions.slice(1, 3), versions.slice(2)]);
  });

  it('take few files for a call that changes many', () => {
    const s = new Waiting();
    s.send(...Array.from({ length: 2000 }, (_, n): Change => [`f${n}`, `${n}`, `${n}!`]));
    assert.equal(s.names().filter((name) => !name.endsWith('.tally')).length, 1);
    s.send(...Array.from({ length: 150 }, (_, n): Change => [`f${n}`, '', `${n}`.padEnd(LARGE)]));
    assert.ok(s.names().length < 150);
  });

  const damages = {
    missing: (path) => fs.rmSync(path),
    empty: (path) => fs.truncateSync(path),
    'cut short': (path) => fs.truncateSync(path, 1000),
    "another content's": (path, other) => fs.writeFileSync(path, fs.readFileSync(other)),
  };
  for (const [kind, damage] of Object.entries(damages)) {
    it(`lose only the side whose content is ${kind}, and do not pass that on`, async () => {
      const s = new Waiting();
      const [lost, sound] = [noise(LARGE), noise(2 * LARGE)];
      const { path } = s.send(['first', lost, sound]);
      const [small, large] = s
        .names()
        .map((name) => join(s.store.inbox, name))
        .filter((each) => each.startsWith(`${path}.`))
        .sort((a, b) => fs.statSync(a).size - fs.statSync(b).size);
      damage(small, large);
      s.send(['second', sound, lost]);
      await s.drain();
      assert.deepEqual([...s.sides('first'), ...s.sides('second')], ['damaged', sound, sound, lost]);
    });
  }

  it('still list a change whose small contents are damaged', async () => {
    const s = new Waiting();
    const { path } = s.send(['f', noise(500), noise(LARGE)]);
    const bytes = fs.readFileSync(path);
    bytes[bytes.length - 100] ^= 1;
    fs.writeFileSync(path, bytes);
    await s.drain();
    assert.deepEqual(s.sides('f'), ['damaged', noise(LARGE)]);
  });

  it('wait while a content cannot be read', async () => {
    const s = new Waiting();
    const { path } = s.send(['f', 'one', noise(LARGE)]);
    const content = join(
      s.store.inbox,
      s.names().find((name) => name.startsWith(`${basename(path)}.`)),
    );
    const aside = join(s.box.dir, 'aside');
    fs.renameSync(content, aside);
    fs.mkdirSync(content);
    assert.match((await s.api.sync()).warnings.join(), /cannot be read and stays where it is/);
    fs.rmdirSync(content);
    fs.renameSync(aside, content);
    await s.drain();
    assert.deepEqual(s.sides('f'), [Buffer.from('one'), noise(LARGE)]);
  });

  it('keep their contents through a drain that runs while they are written', async () => {
    const s = new Waiting();
    const { path } = s.send(['f', noise(LARGE), noise(LARGE, 1)]);
    fs.renameSync(path, draftOf(path));
    await s.api.sync();
    fs.renameSync(draftOf(path), path);
    await s.drain();
    assert.deepEqual(s.sides('f'), [noise(LARGE), noise(LARGE, 1)]);
  });

  it('leave nothing of a deleted session, also where their writer was killed', async () => {
    const s = new Waiting();
    const texts = ['SMALL WORDS', 'LARGE WORDS', 'HALF WRITTEN'];
    s.send(['f', texts[0].repeat(20), texts[1].repeat(LARGE / 10)]);
    const { path } = s.send(['g', '', texts[2].repeat(LARGE / 10)]);
    fs.renameSync(path, draftOf(path));
    fs.utimesSync(draftOf(path), 0, 0);
    const holders = () => texts.map((text) => storeFilesHolding(s.store, text).length);
    assert.deepEqual(holders(), [1, 2, 2]);
    assert.deepEqual(await s.api.delete('a'), []);
    assert.deepEqual([holders(), s.names()], [[0, 0, 0], []]);
  });

  it('do not bring back a store that was removed', () => {
    const { store, project } = sandbox();
    const change = {
      path: join(project, 'f'),
      before: { kind: 'absent' },
      after: { kind: 'bytes', bytes: noise(LARGE) },
    };
    deliverPersonChanges(store, [change], new Date(), new Date());
    assert.equal(deliver(store, 'hook', ['{}']), undefined);
    assert.ok(!fs.existsSync(store.root));
  });
});

describe('small entries that nothing drains', () => {
  const edit = (s: Waiting, n: number) => s.send(['f', `${n}`, `${n + 1}`]);

  it('are merged, in their order, around those that cannot be', async () => {
    const s = new Waiting();
    const edits = 2 * ENTRIES_IN_A_MERGE;
    for (let n = 0; n < edits; n++) {
      if (n === 10) deliver(s.store, 'received', [JSON.stringify(s.prompt('a', 'Go on'))]);
      if (n === 20) s.send(['large', '', noise(LARGE)]);
      edit(s, n);
    }
    assert.ok(listEntries(s.store).length < 10);
    const times = listEntries(s.store)
      .flatMap(linesIn)
      .map((line) => JSON.parse(line))
      .map((message) => (message.params?.event ?? message).time);
    assert.deepEqual([times.length, times], [edits + 2, times.toSorted()]);
    await s.drain();
    assert.deepEqual(s.sides('f').map(String), ['0', `${edits}`]);
    assert.deepEqual(s.sides('large')[1], noise(LARGE));
  });

  it('are not merged with a damaged one', async () => {
    const s = new Waiting();
    fs.truncateSync(s.send(['lost', 'a', 'b']).path, 20);
    for (let n = 0; n < ENTRIES_IN_A_MERGE; n++) edit(s, n);
    assert.match((await s.api.sync()).warnings.join(), /^1 live event was rejected/);
    assert.equal(s.api.files('a').files[0].changes, ENTRIES_IN_A_MERGE);
  });

  it('are all recorded by a drain that listed them before they were merged', async () => {
    const s = new Waiting();
    // This fills a transaction, before which the drain reports its progress.
    s.send(['large', '', Buffer.alloc(4 * 2 ** 20)]);
    for (let n = 0; n < ENTRIES_IN_A_MERGE - 2; n++) edit(s, n);
    let isMerged = false;
    await drainInbox(s.context, DEFAULT_SETTINGS, () => {
      if (!isMerged) edit(s, ENTRIES_IN_A_MERGE - 2);
      isMerged = true;
    });
    assert.deepEqual([s.sides('f').map(String), s.names()], [['0', `${ENTRIES_IN_A_MERGE - 1}`], []]);
  });
});

describe('a full inbox', () => {
  /** Counts as if that much were waiting. */
  const pretend = ({ store }, bytes: number) =>
    fs.truncateSync(join(store.inbox, 'kibibytes.tally'), bytes / 1024);

  it('lists changes without their contents, says why, and takes contents again after a drain', async () => {
    const s = new Waiting();
    updateSettings(s.store, { keepContentsBytes: LEAST_INBOX_LIMIT + LARGE });
    s.send(['large', noise(LEAST_INBOX_LIMIT / 2), noise(LEAST_INBOX_LIMIT / 2, 1)]);
    assert.equal(inboxLoad(s.store).isFull, false);
    const last = s.send(['last', '', noise(LARGE, 2)]);
    assert.equal(inboxLoad(s.store).isFull, true);
    s.send(['refused', 'one', 'REFUSED WORDS']);
    // Only to keep this test quick.
    removeEntry(listEntries(s.store)[0]);
    assert.deepEqual([listEntries(s.store)[0], storeFilesHolding(s.store, 'REFUSED WORDS')], [last, []]);
    await s.drain(/^The contents of 1 change were not kept.*keepContentsBytes/);
    assert.deepEqual(
      [s.sides('last')[1], s.sides('refused')],
      [noise(LARGE, 2), ['inbox-full', 'inbox-full']],
    );
    const { code, stderr } = runCli(s.box, ['show', 'a', '/work/refused', '--after']);
    assert.notEqual(code, 0);
    assert.match(stderr, /unknown: .*keepContentsBytes/s);

    assert.deepEqual(inboxLoad(s.store), { bytes: 0, limit: LEAST_INBOX_LIMIT + LARGE, isFull: false });
    s.send(['later', 'one', 'two']);
    await s.drain();
    assert.deepEqual(s.sides('later').map(String), ['one', 'two']);
  });

  it('is not what a setting of 0 makes of an inbox that is drained', async () => {
    const s = new Waiting();
    updateSettings(s.store, { keepContentsBytes: 0 });
    for (const name of ['f', 'g']) s.send([name, 'one', noise(LARGE)]);
    await s.drain();
    s.api.pin('a', true);
    s.api.prune();
    assert.deepEqual([s.sides('f')[1], s.sides('g')[1]], [noise(LARGE), noise(LARGE)]);
  });

  it('takes contents again once the setting is raised', () => {
    const s = new Waiting();
    s.send(['f', 'one', 'two']);
    pretend(s, DEFAULT_SETTINGS.keepContentsBytes);
    assert.equal(inboxLoad(s.store).isFull, true);
    updateSettings(s.store, { keepContentsBytes: 2 * DEFAULT_SETTINGS.keepContentsBytes });
    assert.equal(inboxLoad(s.store).isFull, false);
  });

  posixOnly('still lets an edit be told from the command that saw it happen', async () => {
    const w = repository({ f: '0' });
    const command = await w.begin('a', 'Bash', { command: 'make' });
    const edit = await w.begin('b', 'Write', { file_path: w.file('f') });
    pretend(w, DEFAULT_SETTINGS.keepContentsBytes);
    fs.writeFileSync(w.file('f'), '1');
    for (const { end } of [edit, command]) await end();
    const api = openService(w.store);
    try {
      assert.match((await api.sync()).warnings.join(), /were not kept/);
      assert.deepEqual(
        ['a', 'b'].map((session) => api.files(session).files.map(({ attribution }) => attribution)),
        [[], ['exact']],
      );
    } finally {
      api.close();
    }
  });

  it('leaves no fingerprint of a file that later turns out to be a secret', async () => {
    const s = new Waiting();
    s.send(['f', 'one', 'two']);
    pretend(s, DEFAULT_SETTINGS.keepContentsBytes);
    s.send(['pin.txt', '1234', '4321']);
    await s.drain(/were not kept/);
    const prints = () =>
      s.context.ledger.number('SELECT count(before_print) + count(after_print) FROM observations');
    assert.equal(prints(), 2);
    updateSettings(s.store, { secretPatterns: ['pin.txt'] });
    s.api.prune();
    assert.equal(prints(), 0);
  });
});
