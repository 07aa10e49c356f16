import assert from 'node:assert/strict';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { updateSettings } from '../../../src/store/settings';
import { storeFilesHolding } from '../../support/store-search';
import { past } from './past';

const UNKNOWN = '<not-reported>';
const FILLER = 'filler\n'.repeat(2000);
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');

describe('the contents that a transcript proves', () => {
  let box, session;
  beforeEach(() => {
    box = past();
    session = box.transcript('s1').prompt('Work');
  });
  afterEach(() => box.api.close());

  async function check(expected) {
    assert.deepEqual((await box.importAll())[0].problems, []);
    assert.deepEqual(
      box.changes().map((change) => change.map((side) => side.replace(FILLER, '…'))),
      expected,
    );
  }

  it('follows a created file through its edits', async () => {
    session.create('a', '\tone\ntwo\n').edit('a', '\tone\ntwo\n', 'one', '$&');
    session.edit('a', '\t$&\ntwo\n', 'two', '', { after: '\t$&\n' });
    await check([
      ['a', '<absent>', '\tone\ntwo\n'],
      ['a', '\tone\ntwo\n', '\t$&\ntwo\n'],
      ['a', '\t$&\ntwo\n', '\t$&\n'],
    ]);
  });

  it("takes line endings, byte order mark and encoding from Claude Code's backup", async () => {
    session
      .backup('bom', '\uFEFFx\nx\n')
      .edit('bom', '\uFEFFx\nx\n', 'x', 'y', { replaceAll: true, after: '\uFEFFy\ny\n' });
    session.backup('crlf', 'a\r\nb\r\n').edit('crlf', 'a\nb\n', 'a', '1\n2');
    session.backup('wide', utf16('a\r\n')).edit('wide', '\uFEFFa\n', 'a', 'b');
    await check([
      ['bom', '\xEF\xBB\xBFx\nx\n', '\xEF\xBB\xBFy\ny\n'],
      ['crlf', 'a\r\nb\r\n', '1\r\n2\r\nb\r\n'],
      ['wide', utf16('a\r\n').toString('latin1'), utf16('b\r\n').toString('latin1')],
    ]);
  });

  it('never passes normalised text off as bytes', async () => {
    session.edit('a-unbacked', 'a\nb\n', 'a', 'A').edit('b-one-line', 'a', 'a', 'A');
    session.backup('c-mixed', 'a\r\nb\n').edit('c-mixed', 'a\nb\n', 'a', '1\n2');
    session.backup('d-outdated', 'old\n').edit('d-outdated', 'a\n', 'a', 'A');
    session.backup('e-quotes', '“a”\n').edit('e-quotes', '“a”\n', '“a”', '"b"', { after: '“b”\n' });
    const toolUseResult = { type: 'update', content: 'new\r\n', originalFile: 'old\n' };
    session.call('Write', { file_path: 'f-replaced', content: 'new\r\n' }, { toolUseResult });
    await check([
      ['a-unbacked', UNKNOWN, UNKNOWN],
      ['b-one-line', 'a', 'A'],
      ['c-mixed', 'a\r\nb\n', UNKNOWN],
      ['d-outdated', UNKNOWN, UNKNOWN],
      ['e-quotes', Buffer.from('“a”\n').toString('latin1'), UNKNOWN],
      ['f-replaced', UNKNOWN, 'new\r\n'],
    ]);
  });

  it('tells a file that an Edit made from an empty one only by its backup', async () => {
    session.backup('empty', '').edit('empty', '', '', 'x\n');
    session.backup('made', null).edit('made', '', '', 'x\n').edit('unsure', '', '', 'x\n');
    await check([
      ['empty', '', 'x\n'],
      ['made', '<absent>', 'x\n'],
      ['unsure', UNKNOWN, 'x\n'],
    ]);
  });

  describe('of a file too large to be quoted', () => {
    const editTo = (from, to, more) => session.edit('big', `${from}\n${FILLER}`, from, to, more);
    const read = (totalLines) =>
      session.call(
        'Read',
        { file_path: box.file('big') },
        { toolUseResult: { file: { content: 'B\n', totalLines } } },
      );
    const command = () => session.call('Bash', { command: 'make' });
    const first = ['big', 'A\n…', 'B\n…'];
    beforeEach(() => (session.backup('big', `A\n${FILLER}`), editTo('A', 'B')));

    it('follows it while Claude Code notes no other change', async () => {
      read(2002);
      command();
      editTo('B', 'C');
      await check([first, ['big', 'B\n…', 'C\n…']]);
    });

    const doubts = {
      'a notice that it was edited': () =>
        session.add({
          type: 'attachment',
          attachment: { type: 'edited_text_file', filename: box.file('big') },
        }),
      'a Read of other lines': () => read(5),
      'a command and a Read': () => (command(), read(2002)),
      'a prompt without a snapshot': () => session.prompt('More'),
      'a snapshot and a command': () => (session.prompt('More').snapshot('big', `B\n${FILLER}`), command()),
    };
    for (const [name, doubt] of Object.entries(doubts)) {
      it(`loses it after ${name}`, async () => {
        doubt();
        editTo('B', 'C');
        await check([first, ['big', UNKNOWN, UNKNOWN]]);
      });
    }

    it('loses it at a stale edit, and finds it again at the next snapshot', async () => {
      editTo('B', 'C', { staleRecovered: true });
      session.prompt('More').snapshot('big', `D\n${FILLER}`);
      editTo('D', 'E');
      await check([first, ['big', UNKNOWN, UNKNOWN], ['big', 'D\n…', 'E\n…']]);
    });
  });

  it('keeps secrets and commands out of the store', async () => {
    updateSettings(box.store, { secretPatterns: ['/private/'] });
    const key = '-----BEGIN PRIVATE KEY-----\nhush-key\n';
    session.create('.env', 'hush-env').create('private/notes', 'hush-pattern');
    session.backup('was-key', key).edit('was-key', key, '-----BEGIN PRIVATE KEY-----', 'x');
    session.call('Bash', { command: 'echo hush-command > .env' });
    await check([
      ['.env', '<absent>', '<excluded>'],
      ['notes', '<absent>', '<excluded>'],
      ['was-key', '<excluded>', '<excluded>'],
    ]);
    assert.deepEqual(storeFilesHolding(box.store, 'hush-'), []);
  });

  it('keeps out a key whose header an earlier edit took away', async () => {
    const key = '-----BEGIN PRIVATE KEY-----\nhush-key\n';
    session
      .create('k', key)
      .edit('k', key, '-----BEGIN PRIVATE KEY-----', 'x')
      .edit('k', 'x\nhush-key\n', 'x', 'y');
    await box.importAll();
    assert.deepEqual(storeFilesHolding(box.store, 'hush-'), []);
  });

  it('gives a file over the size limit a receipt without contents', async () => {
    updateSettings(box.store, { maxFileBytes: 4 });
    session.backup('backed', 'large\n').edit('backed', 'large\n', 'large', 'larger').create('made', 'large');
    await check([
      ['backed', '<too-large>', '<too-large>'],
      ['made', '<absent>', '<too-large>'],
    ]);
  });

  it('reads nothing of the project, even where a backup is said to be', async () => {
    writeFileSync(box.file('a'), 'a\n');
    const backup = { backupFileName: '../../../../project/a', backupTime: session.rows[0].timestamp };
    session.add({ type: 'file-history-delta', trackingPath: 'a', backup }).edit('a', 'a\n', 'a', 'b');
    await check([['a', UNKNOWN, UNKNOWN]]);
    assert.deepEqual(readdirSync(box.project), ['a']);
  });

  it('does not take a removed backup for an absent file', async () => {
    session.backup('a', 'a\n').edit('a', 'a\n', 'a', 'b');
    rmSync(join(box.config, 'file-history'), { recursive: true });
    await check([['a', UNKNOWN, UNKNOWN]]);
  });

  it('gives failed, denied and unanswered calls nothing, and lists what may have written', async () => {
    const input = { file_path: box.file('a'), content: 'x' };
    session.call('Write', input, { is_error: true, text: '<tool_use_error>Read it first</tool_use_error>' });
    session.call('Write', input, { is_error: true, text: 'EACCES' });
    session.call('Write', input, { is_error: true, toolDenialKind: 'user-rejected' });
    session.call('Bash', { command: 'a' }, { is_error: true, toolDenialKind: 'user-rejected' });
    session.call(
      'Bash',
      { command: 'b' },
      { is_error: true, toolDenialKind: 'user-rejected', toolCallEnded: 'stopped_during_run' },
    );
    session
      .call('mcp__fs__write', {})
      .call('Grep', {})
      .ask('Edit', input)
      .prompt('Again')
      .ask('Write', input);
    await check([]);
    assert.deepEqual(
      box.api.turns('s1').flatMap(({ calls }) => calls.map(({ outcome }) => outcome)),
      ['error', 'denied', 'denied', 'cancelled', 'ok', 'cancelled'],
    );
    assert.deepEqual(
      box.api.files('s1').unknown.map(({ tool }) => tool),
      ['Bash', 'mcp__fs__write', 'Edit'],
    );
  });
});
