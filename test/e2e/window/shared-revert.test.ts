// One confirmation for several `shared` files, as a person sees it in the packaged extension. No agent runs here.

import assert from 'node:assert/strict';
import { contentsOf, Desk } from '../../changes/desk';
import { chooseFromMenu, notifications, VIEW, withEditor } from '../editor/support/page';

const TITLE = 'Format the sources';

describe('reverting shared files in the window', () => {
  it('takes them all with one row, and leaves them with the first', async () => {
    const d = new Desk({ 'one.ts': 'old\n', 'two.ts': 'old\n', 'own.ts': 'old\n' });
    await d.prompt('a', 'p1', TITLE);
    await d.edit('a', 'own.ts', 'new\n');
    const calls = [];
    for (const who of ['b', 'a']) calls.push(await d.begin(who, 'Bash', { command: 'make' }));
    d.run('echo new | tee one.ts > two.ts');
    for (const { end } of calls) await end();
    await d.shell('c', 'mv own.ts renamed.ts');

    await withEditor({ ...d.hooks, env: d.hooks.childEnv }, {}, async (editor) => {
      const picker = editor.page.locator('.quick-input-widget');
      const withShared = picker.getByText('including 2 that another session may have changed');
      await editor.row(VIEW, TITLE).waitFor();
      await chooseFromMenu(editor, VIEW, TITLE, 'Revert Changes…', withShared);
      await editor.screenshot('revert-shared');
      await editor.page.keyboard.press('Enter');
      await notifications(editor).getByText('Reverted 1 file.').waitFor();
      assert.deepEqual(contentsOf(d.project), {
        'one.ts': 'new\n',
        'two.ts': 'new\n',
        'renamed.ts': 'old\n',
      });

      await chooseFromMenu(editor, VIEW, TITLE, 'Revert Changes…', withShared);
      await withShared.click();
      await notifications(editor).getByText('Reverted 2 files.').waitFor();
      assert.deepEqual(Object.values(contentsOf(d.project)), ['old\n', 'old\n', 'old\n']);
    });
  });
});
