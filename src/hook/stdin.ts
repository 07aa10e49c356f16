import { readSync } from 'node:fs';
import { codeOf, Refusal } from '../model/refusal';

/** An edit's payload can hold the whole file more than once. */
const MAX_PAYLOAD_MIB = 128;
const CHUNK_BYTES = 64 * 1024;
const POLL_MS = 0.2;

interface PipeBinding {
  Pipe: new (type: number) => { open(descriptor: number): number };
  constants: { SOCKET: number };
}

/** Reads the payload, and gives up on one that is too slow or too large. */
export async function readStdin(budgetMs: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  function keep(chunk: Buffer): void {
    size += chunk.length;
    if (size > MAX_PAYLOAD_MIB * 1024 * 1024) {
      throw new Refusal(`The payload is larger than the limit of ${MAX_PAYLOAD_MIB} MiB.`);
    }
    chunks.push(chunk);
  }

  const hasEnded = makeNonBlocking() ? readByPolling(keep, budgetMs) : await readAsStream(keep, budgetMs);
  if (!hasEnded) throw new Refusal(`The payload did not arrive within the time budget of ${budgetMs} ms.`);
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

function readByPolling(keep: (chunk: Buffer) => void, budgetMs: number): boolean {
  const deadline = process.uptime() + budgetMs / 1000;
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  while (process.uptime() <= deadline) {
    try {
      const count = readSync(0, buffer);
      if (count === 0) return true;
      keep(Buffer.from(buffer.subarray(0, count)));
    } catch (error) {
      if (codeOf(error) !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, POLL_MS);
    }
  }
  return false;
}

function readAsStream(keep: (chunk: Buffer) => void, budgetMs: number): Promise<boolean> {
  async function readToEnd(): Promise<boolean> {
    for await (const chunk of process.stdin) keep(chunk as Buffer);
    return true;
  }
  return Promise.race([readToEnd(), new Promise<boolean>((resolve) => setTimeout(resolve, budgetMs, false))]);
}
