import assert from 'node:assert/strict';
import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { agent as claudeCode } from '../../../src/agents/claude-code/agent';
import { subscriptionsOf } from '../../../src/agents/subscriptions';
import { listOpenCalls } from '../../../src/store/open-calls';
import { captureOf, factsOf, ofType, put, recording } from '../../recorder/recording';

const isSubscribed = ({ hook_event_name, tool_name }) =>
  subscriptionsOf(claudeCode).some(
    ({ event, matcher }) => event === hook_event_name && new RegExp(matcher ?? '').test(tool_name),
  );

/** Replays the hooks of a real run. Each edit that succeeded changes its file just before its Post. */
async function replay(name, { metaFiles = true, times = 1 } = {}) {
  const r = recording();
  const home = JSON.stringify(r.dir).slice(1, -1);
  const text = readFileSync(join(__dirname, 'captures', `${name}.jsonl`), 'utf8').replaceAll(
    '/home/dev',
    home,
  );
  const events = [];
  for (const line of text.trim().split('\n')) {
    const { meta, payload } = JSON.parse(line);
    if (meta && metaFiles) {
      const folder = join(payload.transcript_path.replace(/\.jsonl$/, ''), 'subagents');
      put(join(folder, `agent-${payload.agent_id}.meta.json`), JSON.stringify(meta));
    }
    if (!isSubscribed(payload)) continue;
    const path = payload.tool_input?.file_path ?? payload.tool_input?.notebook_path;
    if (path && payload.hook_event_name === 'PostToolUse') {
      mkdirSync(dirname(path), { recursive: true });
      appendFileSync(path, payload.tool_use_id);
    }
    for (let run = 0; run < times; run++) await r.raw(JSON.stringify(payload));
    events.push(...r.take());
  }
  assert.deepEqual(r.faults(), []);
  assert.deepEqual(listOpenCalls(r.store), []);
  return [...new Map(events.map((event) => [event.id, event])).values()];
}

/** Each changed file behind the titles of the subagents that lead to it. */
function owners(events) {
  const links = events.filter((event) => factsOf(event)?.edge === 'task_spawn');
  function chain(agent) {
    if (!agent) return [];
    const [link, ...others] = links.filter((event) => event.session.agent.id === agent);
    assert.deepEqual(others, []);
    const call = events.find((event) => event.id === link.parentEventId);
    assert.equal(captureOf(call).call.kind, 'spawn');
    assert.equal(call.tool.input.description, factsOf(link).title);
    assert.equal(call.session.agent?.id, factsOf(link).parent.agent);
    return [...chain(call.session.agent?.id), factsOf(link).title];
  }
  // A shell call that overlaps an edit sees it too, and the ledger takes it out there.
  const isByEdit = ({ parentEventId }) =>
    captureOf(events.find(({ id }) => id === parentEventId)).call.kind === 'edit';
  return ofType(events, 'file.changed')
    .filter(isByEdit)
    .map((event) => {
      assert.equal(captureOf(event).change.claim, 'exact');
      return [...chain(event.session.agent?.id), basename(event.changes[0].path)].join(' > ');
    });
}

const OWNERS = {
  'edit-write-bash': ['a.txt', 'n.ipynb', 'new.txt', 'new.txt', 'rel.txt'],
  'nested-subagents': ['Outer > Inner > inner.txt'],
  'parallel-subagents': ['Write left > left.txt'],
  'background-subagent': ['Background > again.txt', 'Background > bg.txt'],
  'worktree-subagent': ['Isolated > wt.txt'],
  interactive: ['Edit b > b.txt', 'a.txt', 'branch.txt', 'crlf.txt', 'crlf.txt', 'new.txt'],
  denied: [],
};

describe('recorded runs of Claude Code', () => {
  for (const [name, expected] of Object.entries(OWNERS)) {
    it(`${name}: gives each edit to its agent, also without meta files or with every hook run twice`, async () => {
      for (const options of [{}, { metaFiles: false }, { times: 2 }]) {
        assert.deepEqual(owners(await replay(name, options)).sort(), expected);
      }
    });
  }

  it('takes /branch and /clear for creations, and marks only the first as a fork', async () => {
    const starts = ofType(await replay('interactive'), 'session.start');
    assert.deepEqual(
      starts.map((event) => [event.trigger, factsOf(event)]),
      [
        ['startup', undefined],
        ['startup', { forkedFrom: null }],
        ['startup', { title: 'Renamed' }],
      ],
    );
  });

  it('keeps resumes and compaction apart, and sees no subagent in /compact', async () => {
    const events = await replay('compact-clear');
    const triggers = ofType(events, 'session.start').map((event) => event.trigger);
    assert.deepEqual(triggers, ['resume', 'compact', 'resume', 'startup']);
    assert.deepEqual(ofType(events, 'turn.end'), []);
  });

  it("sends the person's prompts and no task notification", async () => {
    const turns = ofType(await replay('background-subagent'), 'turn.start').filter(
      (event) => !event.session.agent,
    );
    assert.deepEqual(
      turns.map((event) => [event.trigger, event.items[0]?.parts[0].text]),
      [
        ['user', '[root] background'],
        ['external', undefined],
        ['external', undefined],
      ],
    );
  });

  it("does not give a subagent in a worktree its parent's folder", async () => {
    const folders = (await replay('worktree-subagent'))
      .filter((e) => e.session.agent)
      .map((e) => e.session.cwd);
    assert.deepEqual(
      [...new Set(folders.filter(Boolean))].map((cwd) => basename(dirname(cwd))),
      ['worktrees'],
    );
  });
});
