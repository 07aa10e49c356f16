import assert from 'node:assert/strict';
import { Workplace } from '../../capture/workplace';
import { runCli } from '../../support/cli';
import { sandbox } from '../../support/sandbox';
import { inWindow, linesWiderThan, withTerminal } from '../../support/terminal';

describe('the help', () => {
  it("lists the daily commands first, and each page fits 80 columns and has none of the code's own words", () => {
    const box = sandbox();
    const { stdout } = runCli(box, ['--help']);
    const commands = stdout.match(/(?<=^ {2})[a-z][\w-]+/gm).filter((name) => name !== 'help');
    assert.deepEqual(commands.slice(0, 2), ['status', 'sessions']);
    assert.deepEqual(commands.slice(-3), ['import', 'validate', 'serve']);
    assert.doesNotMatch(stdout, /^Commands:/m);
    for (const page of [stdout, ...commands.map((name) => runCli(box, [name, '--help']).stdout)]) {
      assert.match(page, /^Usage: /);
      assert.deepEqual(linesWiderThan(80, page), []);
      assert.doesNotMatch(page, /\b(root|receipt|ledger|legacy)/i);
    }
  });
});

withTerminal('the help on a terminal', () => {
  it('fits a narrow window, and one that reports no width', () => {
    const w = new Workplace();
    assert.deepEqual(linesWiderThan(50, inWindow(w, '--help', { columns: 50 })), []);
    assert.equal(inWindow(w, '--help', { columns: 0 }), inWindow(w, '--help'));
  });
});
