import { readSync } from 'node:fs';
import { codeOf, Refusal } from '../model/refusal';
import { MAX_PAYLOAD_BYTES } from '../store/resident/requests';

const CHUNK_BYTES = 64 * 1024;
const POLL_MS = 0.2;

interface PipeBinding {
  Pipe: new (type: number) => { open(descriptor: number): number };
  constants: { SOCKET: number };
}

export const payloadTooLate = (budgetMs: number): Refusal =>
  new Refusal(`The payload did not arrive within the time budget of ${budgetMs} ms.`);

/** Reads the payload, and gives up on one that is too slow. Of one that is too large it reads only enough to tell. */
export function readStdin(budgetMs: number): Promise<Buffer> {
  return makeNonBlocking()
    ? collect(polledChunks(budgetMs))
    : Promise.race([collect(process.stdin), rejectAfter(budgetMs)]);
}

async function collect(source: Iterable<Buffer> | AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of source) {
    chunks.push(chunk);
    if ((size += chunk.length) > MAX_PAYLOAD_BYTES) break;
  }
  return Buffer.concat(chunks);
}

/**
 * Makes stdin non-blocking, so that a read can be given up on time. `process.stdin` does that too, but loading it adds
 * a quarter to Node's start, so we call the binding behind it. Returns false on a Node without that deprecated binding,
 * and on Windows, whose pipes cannot be polled.
 */
function makeNonBlocking(): boolean {
  if (process.platform === 'win32') return false;
  try {
    const { Pipe, constants } = (process as unknown as { binding(name: string): PipeBinding }).binding(
      'pipe_wrap',
    );
    return new Pipe(constants.SOCKET).open(0) === 0;
  } catch {
    return false;
  }
}

function* polledChunks(budgetMs: number): Iterable<Buffer> {
  const deadline = process.uptime() + budgetMs / 1000;
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  while (process.uptime() <= deadline) {
    try {
      const count = readSync(0, buffer);
      if (count === 0) return;
      yield Buffer.from(buffer.subarray(0, count));
    } catch (error) {
      if (codeOf(error) !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, POLL_MS);
    }
  }
  throw payloadTooLate(budgetMs);
}

function rejectAfter(budgetMs: number): Promise<never> {
  return new Promise((_, reject) => setTimeout(() => reject(payloadTooLate(budgetMs)), budgetMs));
}
