import assert from 'node:assert/strict';
import { join } from 'node:path';
import { SessionFolder } from '../../../src/agents/copilot/session-folder';
import { put } from '../../recorder/recording';
import { sandbox } from '../../support/sandbox';

describe("the name in Copilot's workspace.yaml", () => {
  function nameIn(yaml) {
    const folder = new SessionFolder(sandbox().env, 'a');
    put(join(folder.path, 'workspace.yaml'), yaml);
    return folder.name();
  }

  const NAMES = {
    'Plain name': 'Plain name',
    'Folded over\n  two   lines': 'Folded over two lines',
    "'It''s: quoted\n\n  # and long'": "It's: quoted # and long",
    '"Tab\\t\\"quotes\\" \\e \\U0001F600"': 'Tab "quotes" \x1b 😀',
    '|-\n  Two\n\n  name: lines': 'Two name: lines',
    '>+\n  Two\n  lines\n': 'Two lines',
    '123': '123',
    '1.10': '1.10',
    true: 'true',
    '2026-01-02': '2026-01-02',
    "'null'": 'null',
    null: undefined,
    '': undefined,
    '" "': undefined,
    '[a, list]': undefined,
  };
  for (const [written, text] of Object.entries(NAMES)) {
    it(`is ${JSON.stringify(text)} for ${JSON.stringify(written)}`, () => {
      const yaml = `id: a\nname: ${written}\nuser_named: false\n`;
      for (const form of [yaml, `\uFEFF${yaml.replaceAll('\n', '\r\n')}`])
        assert.deepEqual(nameIn(form), text && { text, isUsers: false });
    });
  }

  it('says whether the user gave it', () => {
    assert.deepEqual(nameIn('name: Mine\r\nuser_named: true\r\n'), { text: 'Mine', isUsers: true });
  });

  it('is missing from a file that is empty, broken or cut short', () => {
    for (const yaml of ['', 'text', '\0\0', 'name: "Cut sh', "name: 'Cut sh", 'name: a: b', 'name: *unknown'])
      assert.equal(nameIn(yaml), undefined);
  });
});
