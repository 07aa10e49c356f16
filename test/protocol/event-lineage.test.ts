import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { checkLineage, type EventHistory } from '../../src/protocol/event-lineage';
import type { AhpEvent } from '../../src/protocol/events';
import { MemoryHistory } from '../../src/protocol/memory-history';
import { search } from '../support/properties';
import { event, fileChanged, observe, text, validate } from './examples';

async function refusals(events: object[], options = {}) {
  const problems = await validate(events.map((sent) => JSON.stringify(observe(sent))).join('\n'), options);
  return problems.map(({ line, rule, pointer }) => `${line} ${rule} ${pointer.replace('/params/event', '')}`);
}

const link = (id: string, parentEventId?: string, members = {}) =>
  fileChanged({}, { id, parentEventId, ...members });
const task = (side: 'before' | 'after', members = {}) =>
  event(`task.change.${side}`, {
    id: side,
    parentEventId: side === 'after' ? 'before' : undefined,
    task: { id: 'k:1', operation: 'update', change: { status: side }, ...members },
  });
const workspace = (side: 'before' | 'after', members = {}) =>
  event(`workspace.change.${side}`, {
    id: side,
    parentEventId: side === 'after' ? 'before' : undefined,
    workspace: { kind: 'roots', change: { workspaceRoots: ['/a', '/b'] }, ...members },
  });

describe('event lineage', function () {
  this.timeout(120_000);
  const cases: [string, object[], string[]][] = [
    ['rule 4 accepts a changed value', [task('after', { change: { a: true }, prior: { a: 1 } })], []],
    [
      'rule 4 accepts a key that prior lacks',
      [task('after', { change: JSON.parse('{"__proto__":{}}'), prior: {} })],
      [],
    ],
    [
      'rule 4 exempts proposals and removals',
      [
        task('before', { change: {}, operation: 'remove' }),
        task('after', { change: {}, operation: 'remove' }),
      ],
      [],
    ],
    ['rule 4 refuses an empty update', [task('after', { change: {} })], ['1 no-op-task /task/change']],
    [
      'rule 4 ignores key order',
      [task('after', { change: { a: { x: 1, y: [2] } }, prior: { b: 1, a: { y: [2], x: 1 } } })],
      ['1 no-op-task /task/change'],
    ],
    ['rule 5 accepts reordered roots', [workspace('after', { prior: { workspaceRoots: ['/b', '/a'] } })], []],
    [
      'rule 5 refuses the same roots',
      [workspace('after', { prior: { cwd: '/', workspaceRoots: ['/a', '/b'] } })],
      ['1 no-op-workspace /workspace/change'],
    ],
    [
      'rule 6 accepts the same text under two ids',
      [fileChanged({ before: text('a', 'p1'), after: text('a', 'p2') })],
      [],
    ],
    [
      'rule 6 refuses the same part',
      [fileChanged({ before: text(), after: text() })],
      ['1 no-op-file /changes/0'],
    ],
    ['rule 7 accepts another view', [fileChanged(), fileChanged({ after: text() })], []],
    [
      'rule 7 accepts an id of another source',
      [link('a'), link('a', 'p', { source: 'urn:other:agent' })],
      [],
    ],
    ['rule 7 refuses another type', [fileChanged(), event('tool.before')], ['2 reused-identity /type']],
    [
      'rule 7 refuses another parent',
      [link('a', 'p'), link('a', 'q'), link('a')],
      ['2 reused-identity /parentEventId', '3 reused-identity /id'],
    ],
    [
      'rule 7 refuses another task',
      [task('before'), task('before', { id: 'k:2' })],
      ['2 reused-identity /task/id'],
    ],
    ['rule 8 is off for a subscriber', [link('a', 'unseen')], []],
    ['rule 9 accepts a late parent', [link('a', 'b'), link('c', 'd'), link('b', 'c')], []],
    ['rule 9 stays within a source', [link('a', 'b'), link('b', 'a', { source: 'urn:other:agent' })], []],
    ['rule 9 refuses its own parent', [link('a', 'a')], ['1 parent-cycle /parentEventId']],
    [
      'rule 9 refuses the closing event and forgets it',
      [link('a', 'b'), link('b', 'c'), link('c', 'a'), link('c')],
      ['3 parent-cycle /parentEventId'],
    ],
    ['rule 10 accepts other values', [task('before'), task('after')], []],
    ['rule 10 leaves other pairs alone', [workspace('before'), task('after')], []],
    [
      'rule 10 refuses another task',
      [task('before'), task('after', { id: 'k:2' })],
      ['2 proposal-mismatch /task/id'],
    ],
    [
      'rule 10 refuses another kind',
      [workspace('before'), workspace('after', { kind: 'cwd' })],
      ['2 proposal-mismatch /workspace/kind'],
    ],
    [
      'rule 10 holds for a repeat',
      [task('before'), task('after'), task('after', { operation: 'create' })],
      ['3 proposal-mismatch /task/operation'],
    ],
    [
      'rule 10 compares with the latest view',
      [task('before'), task('before', { operation: 'create' }), task('after', { operation: 'create' })],
      [],
    ],
    ['rule 11 accepts a late proposal', [task('after'), task('before')], []],
    [
      'rule 11 refuses the late proposal and keeps the after',
      [task('after'), task('before', { operation: 'create' }), task('before')],
      ['2 late-proposal-mismatch /task/operation'],
    ],
  ];
  for (const [name, events, expected] of cases) {
    it(name, async () => assert.deepEqual(await refusals(events), expected));
  }

  it('rule 8 wants a producer to send each parent first', async () => {
    assert.deepEqual(await refusals([link('a'), link('b', 'a')], { producer: true }), []);
    assert.deepEqual(await refusals([link('b', 'a'), link('a')], { producer: true }), [
      '1 unknown-parent /parentEventId',
    ]);
  });

  function feed(sent: object, history: MemoryHistory, view: EventHistory = history) {
    const verdict = checkLineage(sent as AhpEvent, view);
    if (verdict.kind === 'new') history.add((sent as AhpEvent).source, verdict.known);
    return verdict.kind;
  }

  it('agrees with a plain walk up the parents, with duplicates changing nothing', async () => {
    const links = fc.array(fc.tuple(fc.nat(12), fc.nat(12)), { maxLength: 60, size: 'max' });
    const property = fc.property(links, (pairs) => {
      const history = new MemoryHistory();
      const parents = new Map<number, number>();
      for (const [id, parent] of pairs) {
        let top = parent;
        while (parents.has(top)) top = parents.get(top) ?? top;
        const isRefused = parents.has(id) ? parents.get(id) !== parent : top === id;
        const sent = link(`${id}`, `${parent}`);
        assert.equal(feed(sent, history), isRefused ? 'refused' : parents.has(id) ? 'repeat' : 'new');
        assert.equal(feed(sent, history), isRefused ? 'refused' : 'repeat');
        if (!isRefused) parents.set(id, parent);
      }
    });
    await fc.assert(property, search({ seed: 20260131, numRuns: 300 }));
  });

  const forward = Array.from({ length: 100_000 }, (_, index) => index);
  const scatter = (index: number) => Math.sin(index * index);
  const orders = {
    forward: () => forward,
    reversed: () => forward.toReversed(),
    shuffled: () => forward.toSorted((a, b) => scatter(a) - scatter(b)),
    'evens, then odds': () => forward.toSorted((a, b) => (a % 2) - (b % 2)),
  };
  for (const [name, order] of Object.entries(orders)) {
    it(`asks the history a few times for each event of a chain of 100,000: ${name}`, () => {
      const history = new MemoryHistory();
      let calls = 0;
      const counting: EventHistory = {
        get: (...key) => (calls++, history.get(...key)),
        childrenOf: (...key) => (calls++, history.childrenOf(...key)),
        shortcut: (...key) => (calls++, history.shortcut(...key)),
        setShortcut: (...entry) => (calls++, history.setShortcut(...entry)),
      };
      for (const index of order())
        assert.equal(feed(link(`${index}`, `${index - 1}`), history, counting), 'new');
      assert.equal(feed(link('-1', '99999'), history, counting), 'refused');
      assert.ok(calls < 12 * forward.length, `${calls} calls`);
    });
  }
});
