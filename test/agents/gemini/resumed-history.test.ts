import assert from 'node:assert/strict';
import { readFileSync, utimesSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { historyLoaded } from '../../../src/agents/gemini/resumed-history';
import { playingGemini } from './story';

/** The empty chat with which session `a` is resumed. */
const EMPTY = 'resumed-a';

function resumed() {
  const w = playingGemini();
  for (const who of ['a', EMPTY]) {
    w.append(who, { sessionId: 'a' });
    w.append(who, { id: 'c', type: 'user', content: [{ text: '<session_context>The folder' }] });
  }
  w.append('a', { id: 'u', type: 'user', content: [{ text: 'Get going' }] });
  for (const who of ['a', EMPTY]) utimesSync(w.transcript(who), 1, 1);

  /** With its default budget, a needless wait outlasts the test. */
  const wait = (named: string, budgetMs = Infinity) =>
    historyLoaded({
      payload: { timestamp: new Date().toISOString() },
      session: { id: 'a', transcript: w.transcript(named) },
      timeLeft: () => budgetMs,
    } as never);
  return { w, wait, load: () => w.append('a', { $set: { sessionId: 'a' } }) };
}

describe("Gemini CLI: a prompt that comes before a resumed session's history", () => {
  it('is held until Gemini has loaded the history, and then recorded', async () => {
    const { w, load } = resumed();
    const timestamp = new Date().toISOString();
    const loading = setTimeout(200).then(load);
    await w.event('BeforeAgent', { prompt: 'Go on', timestamp, transcript_path: w.transcript(EMPTY) });
    assert.match(readFileSync(w.transcript(), 'utf8'), /\$set/);
    await loading;
    await w.sync();
    assert.deepEqual(
      w.api.turns('a').map(({ prompt }) => prompt),
      ['Go on'],
    );
  });

  it('is let go when the time budget runs out', () => resumed().wait(EMPTY, 20));

  it('is not held if the history was loaded while the hook started', async () => {
    const { wait, load } = resumed();
    const waiting = wait(EMPTY);
    load();
    await waiting;
  });

  it('is not held by the empty chat that a resume has left behind', () => resumed().wait('a'));
});
