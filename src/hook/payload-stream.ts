import type { Readable } from 'node:stream';
import { Refusal } from '../refusal';

/** An edit's payload can hold the whole file more than once. */
const MAX_PAYLOAD_MIB = 128;

/** A stream, not a plain read: a read of a pipe that never ends could not be given up. */
export function readPayload(input: Readable, budgetMs: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const timer = setTimeout(() => {
      reject(new Refusal(`The payload did not arrive within the time budget of ${budgetMs} ms.`));
    }, budgetMs);

    input.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= MAX_PAYLOAD_MIB * 1024 * 1024) chunks.push(chunk);
      else reject(new Refusal(`The payload is larger than the limit of ${MAX_PAYLOAD_MIB} MiB.`));
    });
    input.on('error', reject);
    input.on('end', () => {
      clearTimeout(timer);
      resolve(Buffer.concat(chunks));
    });
  });
}
