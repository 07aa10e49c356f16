import assert from 'node:assert/strict';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { ServiceThread } from '../../src/editor/thread/service-thread';
import { Refusal } from '../../src/model/refusal';

describe('a service in a worker thread', () => {
  let thread;
  function start(failedOpenings = 0) {
    const options = { workerData: { failedOpenings }, execArgv: [] };
    thread = new ServiceThread(() => new Worker(join(__dirname, 'sample-worker.cjs'), options));
    return thread.remote;
  }
  afterEach(() => thread.stop());

  it('gives each call its own answer', async () => {
    const service = start();
    const bytes = new Uint8Array([0, 255]);
    assert.deepEqual(await Promise.all([service.echo(1, null), service.echo(bytes)]), [[1, null], [bytes]]);
  });

  it('keeps refusals apart from faults', async () => {
    const service = start();
    await assert.rejects(service.refuse(), (error) => error instanceof Refusal && error.message === 'No.');
    await assert.rejects(service.fail(), { name: 'Error', message: 'A bug.', stack: /sample-worker/ });
  });

  it('opens the service again after a failure', async () => {
    const service = start(1);
    await assert.rejects(service.echo(), /Not yet/);
    assert.deepEqual(await service.echo(), []);
  });

  it('answers the calls in flight before a restart', async () => {
    const service = start();
    const [first] = await Promise.all([service.thread(), thread.restart()]);
    assert.notEqual(await service.thread(), first);
  });

  it('fails the calls of a dead worker, and starts another on the next use', async () => {
    const service = start();
    const first = await service.thread();
    await Promise.all([service.die(), service.echo()].map((call) => assert.rejects(call, /code 3/)));
    assert.notEqual(await service.thread(), first);
  });

  it('makes the first call on every new worker, before the call that started it', async () => {
    const service = start();
    const answers = [];
    thread.firstCall = async (remote) => answers.push(...(await remote.echo('first')));
    for (const round of [1, 2]) {
      for (const call of ['a', 'b']) answers.push(...(await service.echo(call + round)));
      await assert.rejects(service.die());
    }
    assert.deepEqual(answers, ['first', 'a1', 'b1', 'first', 'a2', 'b2']);
  });

  it('runs a generator only as far as it is read, and closes it', async () => {
    const service = start();
    for await (const count of await service.count(10)) if (count === 2) break;
    assert.deepEqual(await service.counting(), { counted: 2, isClosed: true });
  });

  it('fails a loop over a generator that throws, or whose worker has died', async () => {
    async function readAll(counts) {
      for await (const count of counts) assert.ok(count <= 2);
    }
    const service = start();
    await assert.rejects(readAll(await service.count(2)), /Too far/);
    const counts = await service.count(2);
    await assert.rejects(service.die());
    await assert.rejects(readAll(counts), /code 3/);
  });

  it('stays stopped', async () => {
    const service = start();
    await thread.stop();
    await assert.rejects(service.echo(), /shutting down/);
    assert.equal(thread.isRunning, false);
  });
});
