/** What every adapter has to record. An agent takes part through its `payloads.ts`, which agent.ts describes. */
import assert from 'node:assert/strict';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { listEntries } from '../../../src/store/inbox';
import { NONE } from '../../capture/workplace';
import { repository } from '../../support/repository';
import { promptsWithChanges } from '../lineage';
import { withProcess } from '../support';
import type { Agent } from './agent';
import { ARGUMENT, newSession, OUTPUT } from './session';

const START_MISSED = 'The start of this call was not recorded, so what it changed is not known.';
const AGENT_ENDED = 'The agent ended before this call was recorded, so what it changed is not known.';
const STILL_OPEN = 'This call was still open after 24 hours, so what it changed is not known.';
const WENT_ON = 'The command went on in the background, and what it wrote after its call was not observed.';

/** The two kinds of call that change `f`, with the attribution and the stored command of a success. */
const KINDS = [
  { kind: 'edit', begin: (s) => s.edit('f', ARGUMENT), attribution: 'exact', command: null },
  { kind: 'command', begin: (s) => s.command('make'), attribution: 'observed', command: 'make' },
];

const foldersWith = (parent, file) =>
  readdirSync(join(repository, parent)).filter((name) => existsSync(join(repository, parent, name, file)));

describe('conformance', () => {
  const names = foldersWith('test/agents', 'payloads.ts');

  it('has payload builders for every adapter', () => {
    assert.deepEqual(names, foldersWith('src/agents', 'adapter.ts'));
  });

  for (const name of names)
    describe(name, () => scenarios(name, createRequire(__filename)(`../${name}/payloads`).agent));
});

function scenarios(name: string, agent: Agent) {
  const { differences } = agent;

  /** A session in its first turn, whose prompt is "Go". */
  async function started({ files = {}, pid = process.pid } = {}) {
    const s = newSession(agent, files);
    await s.launch('create', pid);
    await s.prompt('Go');
    return s;
  }

  describe('an edit', () => {
    it('is exact, with the bytes on disk, under its prompt', async () => {
      const s = await started({ files: { f: 'old\xff\r\n' } });
      const update = await s.edit('f', ARGUMENT);
      s.write('f', 'new\xff\r\n');
      s.write('unnamed', 'by the person');
      await update.succeed(OUTPUT);
      await s.stop();
      await s.prompt('Again');
      const creation = await s.edit('g', ARGUMENT);
      s.write('g', 'created');
      await creation.succeed(OUTPUT);
      await s.expect({
        calls: [
          ['Go', 'ok', null],
          ['Again', 'ok', null],
        ],
        changes: [
          ['f', 'old\xff\r\n', 'new\xff\r\n', 'exact'],
          ['g', NONE, 'created', 'exact'],
        ],
      });
      assert.deepEqual(promptsWithChanges(s.w), ['Go', 'Again']);
    });

    it('is only observed if it breaks off', async () => {
      const s = await started();
      const call = await s.edit('f', ARGUMENT);
      const half = ARGUMENT.slice(0, 5);
      s.write('f', half);
      await call.fail(OUTPUT);
      await s.stop();
      await s.expect({
        calls: [['Go', differences.reportsOnlySuccess ? 'cancelled' : 'error', null]],
        changes: [['f', 'old\n', half, 'observed']],
      });
    });

    it('owns the first save after its end only if the agent writes through the editor', async () => {
      const s = await started();
      await (await s.edit('f', ARGUMENT)).succeed(OUTPUT);
      s.w.save('f', 'first');
      s.w.save('f', 'second');
      await s.stop();
      await s.expect({
        calls: [['Go', 'ok', null]],
        changes: differences.savesThroughEditor ? [['f', 'old\n', 'first', 'exact']] : [],
      });
    });
  });

  describe('a command', () => {
    for (const [ending, outcome] of [
      ['succeed', 'ok'],
      ['fail', differences.hidesExitCode ? 'ok' : 'error'],
    ]) {
      it(`owns what changes while it runs, except the person's saves, if it ${ending}s`, async () => {
        const s = await started({ files: { gone: 'text' } });
        s.write('earlier', 'by the person');
        const call = await s.command('make');
        s.write('f', 'new\r\n');
        s.write('made', 'built');
        rmSync(s.w.file('gone'));
        s.w.save('saved', 'by the person');
        await call[ending](OUTPUT);
        s.write('later', 'by the person');
        await s.stop();
        await s.expect({
          calls: [['Go', outcome, 'make']],
          changes: [
            ['f', 'old\n', 'new\r\n', 'observed'],
            ['gone', 'text', NONE, 'observed'],
            ['made', NONE, 'built', 'observed'],
          ],
        });
      });
    }
  });

  describe('a denied call', () => {
    const outcome = differences.reportsOnlySuccess ? 'cancelled' : 'denied';
    /** Where no denial is reported, only a save in the editor is known to be the person's. */
    const unexplained = differences.reportsOnlySuccess ? [['f', 'old\n', 'mine\n', 'observed']] : [];

    for (const { kind, begin, attribution, command } of KINDS) {
      for (const [when, goOn] of [
        ['its turn ends', (s) => s.stop()],
        ['the next prompt comes', (s) => s.prompt('No')],
      ]) {
        it(`does not own what the person wrote at the dialog, once ${when}: ${kind}`, async () => {
          const s = await started();
          const call = await begin(s);
          s.write('f', 'mine\n');
          s.w.save('f', 'mine, saved\n');
          await call.deny();
          await goOn(s);
          // Without a turn's end, a call that reported nothing cannot be told from that of a killed agent.
          const isGivenUp = differences.reportsOnlySuccess && when === 'the next prompt comes';
          await s.expect({
            calls: [['Go', outcome, null]],
            ...(isGivenUp ? { unknown: [AGENT_ENDED] } : { changes: unexplained }),
          });
        });
      }

      it(`is told from its retry: ${kind}`, async () => {
        const s = await started();
        await (await begin(s)).deny();
        s.write('f', 'mine\n');
        const retry = await begin(s);
        s.write('f', 'new\n');
        await retry.succeed(OUTPUT);
        await s.stop();
        await s.expect({
          calls: [
            ['Go', outcome, null],
            ['Go', 'ok', command],
          ],
          changes: [...unexplained, ['f', 'mine\n', 'new\n', attribution]],
        });
      });
    }
  });

  describe('a missed start', () => {
    async function missing(s, step) {
      s.w.delivery.times = 0;
      const result = await step();
      s.w.delivery.times = 1;
      return result;
    }

    it('of an edit leaves it exact, with an unknown "before"', async () => {
      const s = await started();
      const call = await missing(s, () => s.edit('f', ARGUMENT));
      s.write('f', 'new\n');
      await call.succeed(OUTPUT);
      const before = differences.reportsEarlierText ? 'old\n' : '<not-captured>';
      await s.expect({ calls: [['Go', 'ok', null]], changes: [['f', before, 'new\n', 'exact']] });
    });

    it('of a command makes it an unknown change, without its command', async () => {
      const s = await started();
      const call = await missing(s, () => s.command('make'));
      s.write('f', 'new\n');
      await call.succeed(OUTPUT);
      await s.expect({ calls: [['Go', 'ok', null]], unknown: [START_MISSED] });
    });

    it('of the session marks it, and its calls are recorded all the same', async () => {
      const s = newSession(agent);
      await missing(s, () => s.launch('create', process.pid));
      await s.prompt('Go');
      const call = await s.edit('f', ARGUMENT);
      s.write('f', 'new\n');
      await call.succeed(OUTPUT);
      await s.expect({
        mode: 'partial',
        calls: [['Go', 'ok', null]],
        changes: [['f', 'old\n', 'new\n', 'exact']],
      });
    });
  });

  describe('a repeated hook', () => {
    const listings = differences.repeats === 'listed-again' ? 2 : 1;

    for (const { kind, begin, attribution, command } of KINDS) {
      it(`doubles no change, and keeps the first "before": ${kind}`, async () => {
        const s = await started();
        const call = await begin(s);
        s.write('f', 'new\n');
        await s.w.delivery.repeatLatest();
        s.w.delivery.times = 2;
        await call.succeed(OUTPUT);
        await s.stop();
        await s.expect({
          calls: Array(listings).fill(['Go', 'ok', command]),
          changes: [['f', 'old\n', 'new\n', attribution]],
        });
      });
    }

    it('doubles no session, and no turn that has an id', async () => {
      const s = newSession(agent);
      s.w.delivery.times = 2;
      await s.launch('create', process.pid);
      await s.prompt('Go');
      assert.equal(listEntries(s.w.store).length, differences.repeats === 'dropped' ? 2 : 4);
      await s.stop();
      await s.expect({ calls: [] });
      assert.deepEqual(
        [s.w.api.sessions().length, s.w.api.turns('a').map(({ prompt }) => prompt)],
        [1, Array(listings).fill('Go')],
      );
    });
  });

  describe('a killed agent', () => {
    const RUNNING = { calls: [['Go', null, null]], open: 1 };
    const unknownFor = (reason) => ({ calls: [['Go', 'cancelled', null]], unknown: [reason] });

    async function killedDuring(begin) {
      const s = await withProcess(name, async (pid) => {
        const s = await started({ pid });
        await begin(s);
        await s.expect(RUNNING);
        return s;
      });
      s.write('f', 'by anyone');
      return s;
    }

    for (const { kind, begin } of KINDS) {
      it(`leaves an unknown change, once its process is gone or after 24 hours: ${kind}`, async () => {
        const s = await killedDuring(begin);
        await s.expect(differences.hidesProcess ? RUNNING : unknownFor(AGENT_ENDED));
        s.waitHours(23);
        await s.expect(differences.hidesProcess ? RUNNING : unknownFor(AGENT_ENDED));
        s.waitHours(25);
        await s.expect(unknownFor(differences.hidesProcess ? STILL_OPEN : AGENT_ENDED));
      });

      it(`does not own what changed until it is resumed: ${kind}`, async () => {
        const s = await killedDuring(begin);
        await s.launch('resume', process.pid);
        await s.prompt('Again');
        await s.stop();
        await s.expect(unknownFor(AGENT_ENDED));
      });
    }
  });

  describe('a background command', () => {
    it('is an unknown change, and shares what another session sees change until it ends', async () => {
      const s = await started();
      async function otherSessionWrites(file) {
        const { end } = await s.w.begin('b', 'Bash', { command: 'make' });
        s.write(file, 'text');
        await end();
      }
      const call = await withProcess('server', async (pid) => {
        const call = await s.backgroundCommand('serve', pid);
        s.write('f', 'early');
        await call.detach();
        await s.stop();
        s.write('unseen', 'text');
        await otherSessionWrites('meanwhile');
        return call;
      });
      await call.exited?.();
      await otherSessionWrites('then');

      const { shared, ...record } = {
        reported: { shared: ['meanwhile'], calls: [['Go', 'ok', null]], unknown: [WENT_ON] },
        'end-unreported': {
          shared: ['meanwhile', 'then'],
          calls: [['Go', 'ok', null]],
          unknown: [WENT_ON],
          open: 1,
        },
        unreported: { shared: [], calls: [['Go', 'ok', 'serve']] },
      }[differences.background ?? 'reported'];
      const seen = (file) => [file, NONE, 'text', shared.includes(file) ? 'shared' : 'observed'];
      const changes = [['f', 'old\n', 'early', 'observed'], ...shared.map(seen)];
      await s.expect({ ...record, changes });
      assert.deepEqual(await s.changesOf('b'), ['meanwhile', 'then'].map(seen));
    });
  });

  describe('a secret', () => {
    for (const [kind, begin, attribution] of [
      ['edit', (s) => s.edit('.env', 'KEY=HUSHED-WORD-2'), 'exact'],
      ['command', (s) => s.command('echo KEY=HUSHED-WORD-2 | tee .env'), 'observed'],
    ]) {
      it(`is listed, and at no time in any file of the store: ${kind}`, async () => {
        const s = await started();
        s.write('.env', 'KEY=HUSHED-WORD-1\n');
        const call = await begin(s);
        s.expectNotStored('HUSHED-WORD');
        s.write('.env', 'KEY=HUSHED-WORD-2\n');
        await call.succeed('KEY=HUSHED-WORD-2');
        s.expectNotStored('HUSHED-WORD');
        await s.stop();
        await s.expect({
          calls: [['Go', 'ok', null]],
          changes: [['.env', '<excluded>', '<excluded>', attribution]],
        });
        s.expectNotStored('HUSHED-WORD');
      });
    }
  });
}
