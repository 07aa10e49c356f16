import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { put } from '../../recorder/recording';
import { runCli } from '../../support/cli';
import { sandbox } from '../../support/sandbox';

const GROUPED = { hooks: { Stop: [{ hooks: [{ type: 'command', command: 'théirs' }] }] } };

/** The file in which each agent's user keeps hooks. We edit the shared ones, and put our own beside the others. */
const AGENTS = {
  'claude-code': { shared: true, name: '.claude/settings.json', settings: GROUPED },
  codex: { shared: true, name: '.codex/hooks.json', settings: GROUPED },
  cursor: {
    shared: true,
    name: '.cursor/hooks.json',
    settings: { version: 1, hooks: { stop: [{ command: 'théirs' }] } },
  },
  ahp: {
    shared: true,
    name: '.agents/hooks.json',
    settings: { protocolVersion: 'draft', hooks: [{ id: 'théirs' }] },
  },
  copilot: { shared: false, name: '.copilot/hooks/mine.json', settings: GROUPED },
  gemini: { shared: false, name: '.gemini/settings.json', settings: GROUPED },
  opencode: { shared: false, name: '.config/opencode/opencode.json', settings: { plugin: ['théirs'] } },
};

const pretty = (settings) => JSON.stringify(settings, null, 4);

const FORMS = [
  { form: 'one line', save: JSON.stringify },
  {
    form: 'a byte order mark, CRLF and blank lines',
    save: (settings) => `\uFEFF\n${pretty(settings)}\n`.replaceAll('\n', ' \r\n\r\n'),
  },
  {
    form: 'a comment',
    save: (settings) => `// Mine\n${pretty(settings)}`,
    refusal: /line 1: JSON does not allow comments/,
  },
  {
    form: 'UTF-16',
    save: (settings) => Buffer.from(`\uFEFF${pretty(settings)}`, 'utf16le'),
    refusal: /UTF-16\. Save it as UTF-8/,
  },
  {
    form: 'UTF-16 without its mark',
    save: () => Buffer.from('{}', 'utf16le'),
    refusal: /UTF-16\. Save it as UTF-8/,
  },
];

/** The user's hooks, which stand first in their lists. */
const theirs = ({ hooks }) => (hooks.Stop ?? hooks.stop ?? hooks)[0];

describe('the command line, on settings as people save them', () => {
  for (const [agent, { shared, name, settings }] of Object.entries(AGENTS)) {
    for (const { form, save, refusal } of shared ? FORMS : FORMS.filter((each) => each.form === 'UTF-16')) {
      it(`${shared && refusal ? 'refuses' : 'connects and disconnects'} ${agent}, with ${form}`, () => {
        const box = sandbox();
        const [file, original] = [join(box.home, name), Buffer.from(save(settings))];
        put(file, original);
        const listing = () =>
          readdirSync(box.home, { recursive: true, encoding: 'utf8' })
            .filter((path) => !path.startsWith('.agent-lineage'))
            .sort();
        const before = listing();

        const { code, stderr } = runCli(box, ['connect', agent]);
        if (shared && refusal) {
          assert.deepEqual([code, stderr.includes(file), existsSync(box.store.root)], [1, true, false]);
          assert.match(stderr, refusal);
        } else {
          assert.equal(code, 0, stderr);
          if (shared) {
            const text = readFileSync(file, 'utf8');
            assert.match(text, /agent-lineage/);
            assert.deepEqual(theirs(JSON.parse(text.trim())), theirs(settings));
          } else assert.notDeepEqual(listing(), before);
          assert.equal(runCli(box, ['disconnect', agent]).code, 0);
        }
        assert.deepEqual([readFileSync(file), listing()], [original, before]);
      });
    }
  }
});
