/** All sessions work in one folder, on the same three files. */
import * as fc from 'fast-check';
import assert from 'node:assert/strict';
import { inflateRawSync } from 'node:zlib';
import { search } from '../../support/properties';
import { packedContents } from '../../support/store-search';
import { at, spawnedBy, START, Story } from '../story';
import { danglingReferences } from './integrity';
import { type Fact, Model } from './model';

const SEARCH = search({ seed: 972, numRuns: 40 });

const ACTS = ['create', 'unseen', 'spawn', 'spawn', 'task', 'task', 'fork', 'resume', 'edit', 'edit', 'edit'];
const CHORES = ['archive', 'unarchive', 'delete', 'replay', 'deliver', 'deliver', 'deliver'];

const steps = (kinds: string[]) =>
  fc.array(
    fc.record({
      kind: fc.constantFrom(...kinds),
      pick: fc.nat(1000),
      // Which of the step's events are held back, as bits.
      held: fc.constantFrom(0, 0, 0, 1, 2, 3),
    }),
    { minLength: 1, maxLength: 60, size: 'max' },
  );

const choose = (items, pick: number) => items[pick % items.length];

/** What the agents do in one step. `unseen` is a session whose creation nobody reports. */
function act(kind: string, pick: number, time: number, names: string[]): Fact[] {
  const fact = (members): Fact => ({ id: `${members.kind}${time}`, time, ...members });
  const born = (name: string): string => names[names.push(name) - 1];
  const other = choose(names, pick);
  if (kind === 'unseen') return [fact({ kind: 'resume', who: born(`s${time}`) })];
  if (kind === 'create' || !other) return [fact({ kind: 'create', who: born(`s${time}`) })];
  const [main] = other.split('/');
  if (kind === 'edit') return [fact({ kind, who: other, path: `/work/${pick % 3}` })];
  if (kind === 'resume') return [fact({ kind, who: main })];
  if (kind !== 'task') return [fact({ kind, who: born(`s${time}`), parent: kind === 'fork' ? main : other })];
  const call = fact({ kind: 'call', who: other });
  return [call, fact({ kind, who: born(`${main}/k${time}`), call: call.id })];
}

function eventOf(s: Story, { id, kind, who, time, parent, call, path }: Fact) {
  const event = {
    create: () => s.start(who),
    fork: () => s.fork(who, parent),
    spawn: () => s.start(who, spawnedBy(parent)),
    resume: () => s.start(who, { trigger: 'resume' }),
    call: () => s.call(who, id, 'Agent', { prompt: 'Help' }),
    task: () => s.prompt(who, 'Help', { parentEventId: call, turn: { id } }),
    edit: () => s.edit(who, path, null, `${id}\n`),
  }[kind]();
  return { ...event, id, time: at(time) };
}

/** What the product says, in the shape of `Model.describe`. */
function observe({ api }: Story, names: string[]) {
  const sessions = api.sessions();
  const seconds = (time) => time && (Date.parse(time) - START) / 1000;
  const nameOf = (id) => {
    const { nativeId } = sessions.find((session) => session.id === id) ?? {};
    return id && names.find((name) => name.split('/').at(-1) === nativeId);
  };
  const changesOf = ({ id, root }) =>
    api
      .files(id)
      .files.flatMap((file) => api.changes(root, file))
      .map(
        ({ path, time, origin }) =>
          `${path} at ${seconds(time)} by ${origin.deletedAt ? 'a deleted session' : nameOf(origin.id)}`,
      );
  return Object.fromEntries(
    sessions.map((session) => [
      nameOf(session.id),
      {
        root: nameOf(session.root),
        parent: nameOf(session.parent),
        edge: session.edge,
        legacyParent: nameOf(session.legacyParent),
        mode: session.mode,
        epoch: seconds(session.epochStart),
        fork: session.fork,
        archived: session.archived,
        lineage: api
          .lineage(session.id)
          .map(({ id }) => nameOf(id))
          .sort(),
        changes: changesOf(session).sort(),
      },
    ]),
  );
}

async function inStory(work: (s: Story) => Promise<void>): Promise<void> {
  const s = new Story();
  // Nothing here is about a power cut.
  s.context.ledger.execute('PRAGMA synchronous = OFF');
  await work(s).finally(() => s.api.close());
}

describe('random lineages', () => {
  it('agree with an independent model, whatever is late, repeated, archived or deleted', async () => {
    const check = (script) =>
      inStory(async (s) => {
        const model = new Model();
        const [names, waiting, sent]: [string[], Fact[], Fact[]] = [[], [], []];
        const send = async (facts: Fact[]) => {
          model.arriveTogether(facts);
          sent.push(...facts);
          await s.import(facts.map((fact) => eventOf(s, fact)));
        };
        const compare = () => {
          assert.deepEqual(observe(s, names), model.describe());
          assert.deepEqual(danglingReferences(s.context.ledger), []);
          assert.deepEqual(
            packedContents(s.box.store)
              .map((data) => String(inflateRawSync(data)))
              .sort(),
            model
              .evidence()
              .map(({ id }) => `${id}\n`)
              .sort(),
          );
        };

        for (const [time, { kind, pick, held }] of script.entries()) {
          s.now = START + time * 1000;
          const target = choose([...model.living.keys()], pick);
          const nativeId = target?.split('/').at(-1);
          if (ACTS.includes(kind)) {
            const facts = act(kind, pick, time, names);
            waiting.push(...facts.filter((_, index) => held & (1 << index)));
            await send(facts.filter((fact) => !waiting.includes(fact)));
          } else if (kind === 'deliver') {
            await send(waiting.splice(pick % (waiting.length || 1), 1));
          } else if (kind === 'replay') {
            await send([...new Set(sent)].reverse());
          } else if (target && kind === 'delete') {
            model.delete(target, time);
            assert.deepEqual(await s.api.delete(nativeId), []);
          } else if (target) {
            model.archive(target, kind === 'archive' ? time : undefined);
            s.api.archive(nativeId, kind === 'archive');
          }
          if (time % 10 === 9) compare();
        }
        await send(waiting.reverse());
        compare();
      });
    await fc.assert(fc.asyncProperty(steps([...ACTS, ...CHORES]), check), SEARCH);
  });

  it('come out as they really were in any order of arrival, once every creation is reported', async () => {
    const check = (script, order) =>
      inStory(async (s) => {
        const names = [];
        const facts = script.flatMap(({ kind, pick }, time) => act(kind, pick, time, names));
        const truth = new Model();
        for (const fact of facts) truth.arrive(fact);
        const shuffled = facts.map((fact, index) => [order[index], fact]).sort(([a], [b]) => a - b);
        await s.import(shuffled.map(([, fact]) => eventOf(s, fact)));
        assert.deepEqual(observe(s, names), truth.describe());
      });
    const order = fc.array(fc.nat(1000), { minLength: 120, maxLength: 120 });
    await fc.assert(fc.asyncProperty(steps(ACTS.filter((kind) => kind !== 'unseen')), order, check), SEARCH);
  });
});
