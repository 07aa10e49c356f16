// Types into the real Claude Code's terminal interface:
//
//   await typingToClaude(box, script, async (enter) => {
//     await enter('Start', /Started/);
//     await enter('/branch', /Branched/);
//   });

import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import type { Sandbox } from '../../../support/sandbox';
import { eventually } from '../../editor/support/eventually';
import { programOf } from './agent-process';
import { withInteractiveClaude } from './interactive';
import type { Script } from './script';
import { inTerminal } from './terminal';

const PATIENCE_MS = 60_000;

/** Enters one line, and waits until the screen matches `outcome`, or passes that test. */
type Enter = (line: string, outcome: RegExp | ((screen: string) => boolean)) => Promise<void>;

/** Runs Claude Code in the project, and leaves it with /exit after `use`. */
export function typingToClaude(box: Sandbox, script: Script, use: (enter: Enter) => Promise<void>) {
  const command = ['sh', '-c', 'cd "$0" && exec "$1"', box.project, programOf('claude-code')];
  return withInteractiveClaude(box, script, (ready) =>
    inTerminal(ready, command, async (screen, press) => {
      const shows = (test: (screen: string) => boolean) =>
        eventually(() => assert.ok(test(screen()), `The screen never passed ${test}`), PATIENCE_MS);
      const enter: Enter = async (line, outcome) => {
        await shows((text) => /accept edits on/.test(text) && !/esc to interrupt/.test(text));
        press('-l', line);
        // An Enter that arrives together with the text counts as a pasted line end.
        await shows((text) => text.slice(text.lastIndexOf('\n❯')).includes(line.slice(0, 40)));
        press('Enter');
        await shows(outcome instanceof RegExp ? (text) => outcome.test(text) : outcome);
      };
      // The first run offers another permission mode.
      await shows((text) => text.includes('❯ Yes, set auto mode'));
      await eventually(async () => {
        if (screen().includes('❯ Yes, set auto mode')) press('Down');
        else if (screen().includes('❯ No, keep')) press('Enter');
        await setTimeout(500);
        assert.match(screen(), /accept edits on/);
      }, PATIENCE_MS);
      await use(enter);
      await enter('/exit', /Resume this session with/);
    }),
  );
}
