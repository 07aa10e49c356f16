import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { link, script } from '../../agents/setup/installs';
import { runCli } from '../../support/cli';
import { sandbox } from '../../support/sandbox';
import { onPosix } from '../../support/skipping';
import { findNotification, withEditor } from '../editor/support/page';

onPosix("an agent's version", () => {
  it('is warned of when our entries harm it, and named on the checkup page when it is untried', async () => {
    const box = sandbox();
    const install = (version) =>
      link(
        join(box.home, '.local/bin/claude'),
        script(join(box.home, '.local/share/claude/versions', version)),
      );
    const settings = () => readFileSync(join(box.home, '.claude', 'settings.json'), 'utf8');
    install('2.1.358');
    assert.equal(runCli(box, ['connect', 'claude-code']).code, 0);
    install('2.1.100');
    await withEditor(box, { theme: 'light' }, async (editor) => {
      const { page } = editor;
      const center = await findNotification(editor, 'permission rules included');
      await editor.screenshot('downgrade-light');
      assert.match(settings(), /PostToolBatch/);
      await center.getByRole('button', { name: 'Connect Again' }).click();
      await page.getByText('Claude Code is connected through').first().waitFor({ state: 'attached' });
      assert.doesNotMatch(settings(), /PostToolBatch/);

      install('99.0.0');
      await editor.runCommand('Notifications: Clear All Notifications');
      await editor.runCommand('Agent Lineage: Check Agents and Store');
      const checkup = page.frameLocator('iframe.webview').frameLocator('iframe');
      await checkup.getByText('not registered yet: PostToolBatch, Interrupt').waitFor();
      await checkup.getByText('Version 99.0.0 is installed').waitFor();
      await editor.screenshot('upgrade-light');
      await checkup
        .getByText(/A connected agent starts it|Each hook records by itself/)
        .scrollIntoViewIfNeeded();
      await editor.screenshot('recorder-light');
    });
  });
});
