import assert from 'node:assert/strict';
import { basename } from 'node:path';
import { findChanges, watchPaths } from '../../src/capture/watch-paths';
import { put } from '../recorder/recording';
import { ignoreCaseIn } from '../support/caseless-disk';
import { onPosix } from '../support/skipping';
import { Workplace } from './workplace';

const RULES = { maxFileBytes: 1000, withhold: () => undefined };

onPosix('an edit tool that moves files', () => {
  it('renames a file when it deletes one and adds a similar one, and the permissions are kept', () => {
    const w = new Workplace();
    w.run('seq 9 > old; chmod 600 old');
    const watch = watchPaths(['old', 'new', 'other'].map(w.file), RULES);
    w.run('seq 10 > new; echo other > other; rm old');
    assert.deepEqual(
      findChanges(watch, [], RULES).map(({ path, movedFrom, permissions }) => [
        basename(path),
        movedFrom,
        permissions,
      ]),
      [
        ['old', undefined, 0o600],
        ['new', w.file('old'), undefined],
        ['other', undefined, undefined],
      ],
    );
  });

  const WRITES = {
    'in place': ['echo 2 >> BUTTON', 'Button', null],
    'by replacing it': ['printf "1\\n2\\n" > t; rm Button; mv t BUTTON; sleep 1.1', 'BUTTON', 'Button'],
  };
  for (const [way, [command, name, previousName]] of Object.entries(WRITES)) {
    it(`makes one row when it writes a file under another spelling, ${way}`, async function () {
      const w = new Workplace();
      ignoreCaseIn(w.project, this);
      put(w.file('Button'), '1\n');
      const input = { file_path: w.file('BUTTON'), content: '1\n2\n' };
      const { end } = await w.begin('a', 'Write', input);
      w.run(command);
      const tool_response = {
        type: 'update',
        filePath: input.file_path,
        content: input.content,
        originalFile: '1\n',
      };
      await end('PostToolUse', { tool_response });
      assert.deepEqual(
        (await w.files()).files.map(({ path, previousPath, added, removed }) => [
          path,
          previousPath,
          added,
          removed,
        ]),
        [[w.file(name), previousName && w.file(previousName), 1, 0]],
      );
    });
  }
});
