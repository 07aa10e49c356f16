/** A file that changes while an edit of it waits for approval. Texts here are Latin-1, so that they show every byte. */
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { NONE, Workplace } from '../capture/workplace';
import { put } from '../recorder/recording';
import { codexAt } from './codex/thread';
import { playingCopilot } from './copilot/story';
import { playingGemini } from './gemini/story';
import { playingOpenCode } from './opencode/play';
import { patchOf } from './support';
import { playingVsCode } from './vscode/play';

const LINES = 'one\ntwo\nthree\nfour\nfive\n';
const BOM = '\xef\xbb\xbf';
const crlf = (text) => text.replaceAll('\n', '\r\n');
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').toString('latin1');
const write = (w, name, text) => put(w.file(name), Buffer.from(text, 'latin1'));

/** A file system's clock lags by up to one tick, and a write must not seem older than the step before it. */
const nextTick = () => new Promise((done) => setTimeout(done, 30));

/** A file as agents report it. */
function reported(text) {
  const encoding = text.startsWith('\xff\xfe') ? 'utf16le' : 'utf8';
  return Buffer.from(text, 'latin1').toString(encoding).replaceAll('\r\n', '\n');
}

const updateOf = (name, from, to) => [`*** Update File: ${name}`, '@@', `-${from}`, `+${to}`];

/** Each begins a patch, and gives what reports its success. */
const PATCHERS = {
  async codex(files, command) {
    const w = codexAt(files);
    const { report } = await (await w.start()).begin('apply_patch', { command });
    return { w, end: () => report() };
  },
  async opencode(files, patchText) {
    const w = playingOpenCode(files);
    const close = await w.open('apply_patch', { patchText });
    return { w, end: () => close('tool.after', { facts: { permission: 'once' } }) };
  },
  async copilot(files, patch) {
    const w = playingCopilot(files);
    const { end } = await w.open('a', 'Edit', patch);
    return { w, end: () => end() };
  },
  async vscode(files, input) {
    const w = playingVsCode(files);
    const { end } = await w.open('apply_patch', { input });
    return { w, end: () => end() };
  },
};

/** Each begins to replace the line `from` of `f`. `end` takes the file as the tool found it and as it left it. */
const EDITORS = {
  async 'claude-code'(files, from, to) {
    const w = new Workplace(files);
    const { end } = await w.begin('a', 'Edit', { file_path: w.file('f'), old_string: from, new_string: to });
    const answer = (found) => ({ oldString: from, newString: to, originalFile: reported(found) });
    return { w, end: (found) => end('PostToolUse', { tool_response: answer(found) }) };
  },
  async gemini(files, old_string, new_string) {
    const w = playingGemini(files);
    const call = { name: 'replace', args: { file_path: w.file('f'), old_string, new_string } };
    await w.before(call);
    const texts = (found, left) => ({ originalContent: reported(found), newContent: reported(left) });
    return {
      w,
      end: (found, left) =>
        w.after(call, { returnDisplay: { filePath: w.file('f'), ...texts(found, left) } }),
    };
  },
  async opencode(files, oldString, newString) {
    const w = playingOpenCode(files);
    const close = await w.open('edit', { filePath: 'f', oldString, newString });
    return { w, end: () => close('tool.after', { facts: { permission: 'once' } }) };
  },
  async copilot(files, old_str, new_str) {
    const w = playingCopilot(files);
    const { end } = await w.open('a', 'Edit', { path: 'f', old_str, new_str });
    return { w, end: () => end() };
  },
  async vscode(files, oldString, newString) {
    const w = playingVsCode(files);
    const { end } = await w.open('replace_string_in_file', { filePath: w.file('f'), oldString, newString });
    return { w, end: () => end() };
  },
  'codex, by a patch': (files, from, to) => PATCHERS.codex(files, patchOf(...updateOf('f', from, to))),
};

/** The file at the call's start, and as the tool finds it. The tool turns "four" into "AGENT". */
const WAITS = {
  'nothing happens': [LINES, LINES],
  'a line is added': [LINES, `PERSON\n${LINES}`],
  'a line is removed': [LINES, LINES.replace('two\n', '')],
  'the next line is changed': [LINES, LINES.replace('five', 'PERSON')],
  'the new text is written elsewhere too': [LINES, `AGENT\n${LINES}`],
  'the line to edit is written': [LINES.replace('four', '4'), LINES],
  'the file is made': [undefined, LINES],
  'a CRLF file with a BOM gets a line': [BOM + crlf(LINES), BOM + crlf(`PERSON\n${LINES}`)],
  'a file without a final newline gets a line': [LINES.trim(), `PERSON\n${LINES.trim()}`],
  'a file that is not ASCII gets a line': [`\xe9\n${LINES}`, `\xe9\n\xc3\xa9\n${LINES}`],
};

/** For tools that leave each line's ending alone. */
const BYTE_WAITS = {
  'a file with mixed endings gets a line': [
    'one\r\ntwo\nfour\r\nfive\n',
    'PERSON\r\none\r\ntwo\nfour\r\nfive\n',
  ],
  'the endings are converted': [LINES, crlf(LINES)],
  'a UTF-16 file gets a line': [utf16(crlf(LINES)), utf16(crlf(`PERSON\n${LINES}`))],
};

const edited = (text) =>
  text.replace('four', 'AGENT').replace(utf16('four').slice(2), utf16('AGENT').slice(2));

describe('an edit that waits for approval', () => {
  for (const [agent, begin] of Object.entries(EDITORS)) {
    describe(agent, () => {
      for (const [what, [first, found]] of Object.entries({
        ...WAITS,
        ...(agent !== 'gemini' && BYTE_WAITS),
      })) {
        it(`owns only its own line if meanwhile ${what}`, async () => {
          const { w, end } = await begin(first === undefined ? {} : { f: first }, 'four', 'AGENT');
          write(w, 'f', edited(found));
          await end(found, edited(found));
          await w.expect([['f', found, edited(found), 'exact']]);
        });
      }

      it('owns neither a save nor what another program wrote after it', async () => {
        const { w, end } = await begin({ f: LINES }, 'four', 'AGENT');
        w.save('f', `SAVED\n${LINES}`);
        const found = `SAVED\n${LINES}UNSEEN\n`;
        await nextTick();
        write(w, 'f', edited(found));
        await end(found, edited(found));
        await w.expect([['f', found, edited(found), 'exact']]);
      });

      it('is only observed if a formatter has rewritten its line, and leaves a line that was added', async () => {
        const { w, end } = await begin({ f: LINES }, 'four', 'call( x )');
        const found = `PERSON\n${LINES}`;
        const formatted = found.replace('four', 'call(x);').replace('two', '  two');
        write(w, 'f', formatted);
        await end(found, found.replace('four', 'call( x )'));
        await w.expect([['f', found, formatted]]);
      });

      it('keeps a key out of the store that was in the file only meanwhile', async () => {
        const key = '-----BEGIN PRIVATE KEY-----';
        const { w, end } = await begin({}, key, 'AGENT');
        write(w, 'f', 'AGENT\nHUSH\n');
        await end(`${key}\nHUSH\n`, 'AGENT\nHUSH\n');
        assert.doesNotMatch(w.hooks.storeText(), /HUSH/);
        await w.expect([['f', '<excluded>', '<excluded>', 'exact']]);
      });
    });
  }

  for (const [agent, begin] of Object.entries(PATCHERS)) {
    it(`is found in each file of a patch: ${agent}`, async () => {
      const { w, end } = await begin(
        { a: crlf(LINES), b: LINES, same: 'x\nmark\nx\n' },
        patchOf(
          ...['*** Update File: a', '@@', ' one', '-two', ' three', '@@', ' five', '+six', '*** End of File'],
          ...['*** Update File: b', '*** Move to: moved', '@@', '-four', '+AGENT', ''],
          ...['*** Update File: same', '@@ mark', '-x', '+y'],
          ...['*** Add File: new', '+made'],
        ),
      );
      rmSync(w.file('b'));
      const left = {
        a: crlf('PERSON\none\nthree\nfour\nfive\nsix\n'),
        moved: edited(`${LINES}PERSON\n`),
        same: 'x\nmark\ny\n',
        new: 'made\n',
      };
      for (const [name, text] of Object.entries(left)) write(w, name, text);
      await end();
      await w.expect([
        ['a', crlf(`PERSON\n${LINES}`), left.a, 'exact'],
        ['b', `${LINES}PERSON\n`, NONE, 'exact'],
        ['moved', NONE, left.moved, 'exact'],
        ['new', NONE, left.new, 'exact'],
        ['same', 'x\nmark\nx\n', left.same, 'exact'],
      ]);
    });
  }

  it('lists the removal of a file that was made meanwhile, without its contents', async () => {
    const { w, end } = await PATCHERS.codex({}, patchOf('*** Delete File: f'));
    await end();
    await w.expect([['f', '<not-captured>', NONE, 'exact']]);
  });

  it('is only observed if its account fits nowhere', async () => {
    const { w, end } = await EDITORS.copilot({ f: LINES }, 'no such line', 'AGENT');
    write(w, 'f', 'other\n');
    await end();
    await w.expect([['f', LINES, 'other\n']]);
  });

  it('does not take a file that was made meanwhile for its own, if its account fits nowhere', async () => {
    const { w, end } = await EDITORS.copilot({}, 'four', '');
    write(w, 'f', 'PERSON\n');
    await end();
    await w.expect([['f', '<not-captured>', 'PERSON\n']]);
  });

  it('is only observed if a replace-all may have changed a line that was added', async () => {
    const w = playingOpenCode({ f: LINES });
    const close = await w.open('edit', {
      filePath: 'f',
      oldString: 'four',
      newString: 'AGENT',
      replaceAll: true,
    });
    write(w, 'f', `my AGENT\n${edited(LINES)}`);
    await close('tool.after', { facts: { permission: 'once' } });
    await w.expect([['f', `my AGENT\n${LINES}`, `my AGENT\n${edited(LINES)}`]]);
  });

  it("keeps the work of OpenCode's formatter if it asked for no approval", async () => {
    const w = playingOpenCode({ f: LINES });
    const close = await w.open('edit', { filePath: 'f', oldString: 'four', newString: 'AGENT' });
    write(w, 'f', `import\n${edited(LINES)}`);
    await close();
    await w.expect([['f', LINES, `import\n${edited(LINES)}`, 'exact']]);
  });

  describe('in VS Code, which saves it later', () => {
    it('waits for its own save, and leaves out the text that was unsaved', async () => {
      const { w, end } = await EDITORS.vscode({ f: LINES }, 'four', 'AGENT');
      w.save('f', `SAVED\n${LINES}`);
      await end();
      const found = `SAVED\n${LINES}UNSAVED\n`;
      w.save('f', edited(found));
      await w.expect([['f', found, edited(found), 'exact']]);
    });

    it("does not take the person's save if its own never comes", async () => {
      const { w, end } = await EDITORS.vscode({ f: LINES }, 'four', 'AGENT');
      await end();
      w.save('f', `SAVED\n${LINES}`);
      await w.say('Stop');
      assert.deepEqual(await w.changes(), []);
      assert.match((await w.unknown()).join(), /before the edit was saved/);
    });

    it('finds each of several replacements', async () => {
      const w = playingVsCode({ f: LINES, g: LINES });
      const replacements = [
        ['f', 'two', '2'],
        ['g', 'four', 'AGENT'],
        ['f', 'four', '4'],
      ].map(([name, oldString, newString]) => ({ filePath: w.file(name), oldString, newString }));
      await (await w.open('multi_replace_string_in_file', { replacements })).end();
      w.save('f', 'one\n2\nPERSON\n4\nfive\n');
      w.save('g', edited(LINES));
      await w.expect([
        ['f', LINES.replace('three', 'PERSON'), 'one\n2\nPERSON\n4\nfive\n', 'exact'],
        ['g', LINES, edited(LINES), 'exact'],
      ]);
    });

    it("does not store a secret's replacement while it waits", async () => {
      const w = playingVsCode({ '.env': 'KEY=HUSH1\n' });
      const input = { filePath: w.file('.env'), oldString: 'HUSH1', newString: 'HUSH2' };
      await (await w.open('replace_string_in_file', input)).end();
      assert.doesNotMatch(w.hooks.storeText(), /HUSH/);
    });
  });

  describe('in Claude Code', () => {
    const found = `my four\n${LINES}`;
    const edits = [
      { old_string: 'two', new_string: '$&' },
      { old_string: 'four', new_string: '4', replace_all: true },
    ];
    // The tool, its answer, and the file at the start, at the end, and as recorded before.
    const STORIES = {
      'a replace-all': [
        'Edit',
        { oldString: 'four', newString: '4', replaceAll: true, originalFile: found },
        crlf(LINES),
        crlf(found.replaceAll('four', '4')),
        crlf(found),
      ],
      'a removal': [
        'Edit',
        { oldString: 'two', newString: '', originalFile: found },
        LINES,
        found.replace('two\n', ''),
        found,
      ],
      'an edit that undoes what was changed': [
        'Edit',
        { oldString: '2', newString: 'two', originalFile: '2\n' },
        'two\n',
        'two\n',
        '2\n',
      ],
      'an edit whose quotes the tool made curly': [
        'Edit',
        { oldString: '\u201Ca', newString: '"b', originalFile: '\u201Ca' },
        '',
        '\xe2\x80\x9cb',
        '\xe2\x80\x9ca',
      ],
      'a MultiEdit': [
        'MultiEdit',
        { edits, originalFileContents: found },
        LINES,
        'my 4\none\n$&\nthree\n4\nfive\n',
        found,
      ],
      'a Write over CRLF': [
        'Write',
        { type: 'update', originalFile: `\uFEFF${found}`, content: 'new\n' },
        BOM + crlf(LINES),
        'new\n',
        BOM + crlf(found),
      ],
      'a Write of a file that was deleted': [
        'Write',
        { type: 'create', originalFile: null },
        LINES,
        'new\n',
        NONE,
      ],
      'a Write over an empty file': ['Write', { type: 'create', originalFile: null }, '', 'new\n', ''],
      'a Write over a very large file that was made': [
        'Write',
        { type: 'update', originalFile: null },
        undefined,
        'new\n',
        '<not-captured>',
      ],
      'a NotebookEdit': [
        'NotebookEdit',
        { original_file: '[\n1,\n2\n]', updated_file: '[\n1,\n3\n]' },
        '[\n2\n]',
        '[\n1,\n3\n]',
        '[\n1,\n2\n]',
      ],
    };

    async function play(tool, tool_response, first, left) {
      const w = new Workplace(first === undefined ? {} : { f: first });
      const { end } = await w.begin('a', tool, { file_path: w.file('f'), notebook_path: w.file('f') });
      write(w, 'f', left);
      await end('PostToolUse', { tool_response });
      return w;
    }

    for (const [what, [tool, answer, first, left, before]] of Object.entries(STORIES)) {
      it(`starts from the file that the tool found: ${what}`, async () => {
        await (await play(tool, answer, first, left)).expect([['f', before, left, 'exact']]);
      });
    }

    it('keeps the text of a file that was made and overwritten, and does not vouch for its line endings', async () => {
      const w = await play(
        'Write',
        { type: 'update', originalFile: 'mine\n', content: 'new\n' },
        undefined,
        'new\n',
      );
      await w.expect([['f', 'mine\n', 'new\n']]);
    });

    for (const order of [
      ['a', 'b'],
      ['b', 'a'],
    ]) {
      it(`keeps two sessions apart that both wrote before either reported: ${order[0]} first`, async () => {
        const w = new Workplace({ f: '1\n2\n' });
        const answers = {
          a: { oldString: '1', newString: 'a', originalFile: '1\n2\n' },
          b: { oldString: '2', newString: 'b', originalFile: 'a\n2\n' },
        };
        const calls = {};
        for (const who of order) calls[who] = await w.begin(who, 'Edit', { file_path: w.file('f') });
        await nextTick();
        write(w, 'f', 'a\nb\n');
        for (const who of order) await calls[who].end('PostToolUse', { tool_response: answers[who] });
        await w.expect([['f', '1\n2\n', 'a\n2\n']]);
        await w.expect([['f', 'a\n2\n', 'a\nb\n', 'exact']], 'b');
      });
    }
  });
});
