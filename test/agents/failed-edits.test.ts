/** An edit that fails, most often because the file changed while it waited for approval. */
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
const EDITED = LINES.replace('four', 'AGENT');
const error = 'The file has been modified since it was read.';

async function claude(files, tool, input, is_interrupt = false) {
  const w = new Workplace(files);
  const { end } = await w.begin('a', tool, { file_path: w.file('f'), ...input });
  return { w, fail: () => end('PostToolUseFailure', { error, is_interrupt }) };
}

async function gemini(files, name, input) {
  const w = playingGemini(files);
  const call = { name, args: { file_path: w.file('f'), ...input } };
  await w.before(call);
  return { w, fail: () => w.after(call, { llmContent: error, error: { message: error } }) };
}

async function opencode(files, tool, input) {
  const w = playingOpenCode(files);
  const close = await w.open(tool, input);
  return { w, fail: () => close('tool.error', { error, facts: { permission: 'once' } }) };
}

async function copilot(files, input) {
  const w = playingCopilot(files);
  return { w, fail: (await w.open('a', 'Edit', input)).fail };
}

/** Codex runs no hook for a failed patch. `changesIn` gives what its rollout says of it. */
async function codex(files, command, changesIn) {
  const w = codexAt(files);
  const thread = await w.start();
  const { leave } = await thread.begin('apply_patch', { command });
  const fail = () => {
    leave({ status: 'failed', changes: changesIn(w) });
    return thread.hook('Stop');
  };
  return { w, fail };
}

const update = (name) => [`*** Update File: ${name}`, '@@', '-four', '+AGENT'];
const UPDATE = {
  type: 'update',
  unified_diff: '@@ -3,3 +3,3 @@\n three\n-four\n+AGENT\n five\n',
  move_path: null,
};
const REPLACEMENT = { old_string: 'four', new_string: 'AGENT' };

/** Each begins to turn `LINES` in `f` into `EDITED`. */
const EDITS = {
  "Claude Code's Edit": (files) => claude(files, 'Edit', REPLACEMENT),
  "Claude Code's Edit, interrupted": (files) => claude(files, 'Edit', REPLACEMENT, true),
  "Claude Code's MultiEdit": (files) => claude(files, 'MultiEdit', { edits: [REPLACEMENT] }),
  "Claude Code's Write": (files) => claude(files, 'Write', { content: EDITED }),
  "Gemini's replace": (files) => gemini(files, 'replace', REPLACEMENT),
  "Gemini's write_file": (files) => gemini(files, 'write_file', { content: EDITED }),
  "OpenCode's edit": (files) =>
    opencode(files, 'edit', { filePath: 'f', oldString: 'four', newString: 'AGENT' }),
  "OpenCode's write": (files) => opencode(files, 'write', { filePath: 'f', content: EDITED }),
  "Copilot's edit": (files) => copilot(files, { path: 'f', old_str: 'four', new_str: 'AGENT' }),
  "Copilot's create": (files) => copilot(files, { path: 'f', file_text: EDITED }),
  "Codex's patch": (files) => codex(files, patchOf(...update('f')), (w) => ({ [w.file('f')]: UPDATE })),
};

const BY_PERSON = {
  'adds a line that holds the new text': `my AGENT\n${LINES}`,
  'changes the line to edit': LINES.replace('four', 'PERSON'),
  'removes the last lines': 'one\ntwo\n',
};

describe('an edit that fails', () => {
  for (const [tool, begin] of Object.entries(EDITS)) {
    describe(tool, () => {
      for (const [what, text] of Object.entries(BY_PERSON)) {
        it(`gets nothing if the person ${what}`, async () => {
          const { w, fail } = await begin({ f: LINES });
          put(w.file('f'), text);
          await fail();
          await w.expect([]);
        });
      }

      for (const text of [EDITED, EDITED.slice(0, -8)]) {
        it(`gets what it wrote: ${text === EDITED ? 'all' : 'a part'}`, async () => {
          const { w, fail } = await begin({ f: LINES });
          put(w.file('f'), text);
          await fail();
          await w.expect([['f', LINES, text]]);
        });
      }
    });
  }

  it('gets neither a file that the person made nor one that they deleted', async () => {
    const made = await claude({}, 'Write', { content: EDITED });
    put(made.w.file('f'), 'PERSON\n');
    await made.fail();
    await made.w.expect([]);
    const deleted = await claude({ f: LINES }, 'Edit', REPLACEMENT);
    rmSync(deleted.w.file('f'));
    await deleted.fail();
    await deleted.w.expect([]);
  });

  const patch = patchOf(
    ...update('done'),
    ...['*** Add File: made', '+made', '*** Delete File: gone'],
    ...['*** Update File: old', '*** Move to: new', '@@', '-four', '+AGENT'],
    ...update('stuck'),
    ...['*** Add File: mine', '+made', '*** Delete File: kept'],
  );
  const changesIn = (w) => ({
    [w.file('done')]: UPDATE,
    [w.file('made')]: { type: 'add', content: 'made\n' },
    [w.file('gone')]: { type: 'delete', content: 'gone\n' },
    [w.file('old')]: { ...UPDATE, move_path: w.file('new') },
    [w.file('stuck')]: UPDATE,
    [w.file('mine')]: { type: 'add', content: 'made\n' },
    [w.file('kept')]: { type: 'delete', content: 'kept\n' },
  });
  for (const [agent, begin] of Object.entries({
    codex: (files) => codex(files, patch, changesIn),
    copilot: (files) => copilot(files, patch),
    opencode: (files) => opencode(files, 'apply_patch', { patchText: patch }),
  })) {
    it(`gets the files of a patch up to where it stopped: ${agent}`, async () => {
      const { w, fail } = await begin({
        done: LINES,
        gone: 'gone\n',
        old: LINES,
        stuck: LINES,
        kept: 'kept\n',
      });
      const left = { done: `PERSON\n${EDITED}`, made: 'made\n', new: EDITED };
      const persons = { stuck: LINES.replace('four', 'PERSON'), mine: 'PERSON\n', kept: 'PERSON\n' };
      for (const [name, text] of Object.entries({ ...left, ...persons })) put(w.file(name), text);
      for (const name of ['gone', 'old']) rmSync(w.file(name));
      await fail();
      await w.expect([
        ['done', `PERSON\n${LINES}`, left.done],
        ['gone', 'gone\n', NONE],
        ['made', NONE, 'made\n'],
        ['new', NONE, EDITED],
        ['old', LINES, NONE],
      ]);
    });
  }

  it("does not store a new secret's text while its patch waits for a save", async () => {
    const w = playingVsCode();
    await (await w.open('apply_patch', { input: patchOf('*** Add File: .env', '+KEY=HUSH') })).end();
    assert.doesNotMatch(w.hooks.storeText(), /HUSH/);
  });
});
