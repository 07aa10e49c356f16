import { Refusal } from '../model/refusal';
import { MAX_PAYLOAD_BYTES } from '../store/resident/requests';

export const payloadTooLate = (budgetMs: number): Refusal =>
  new Refusal(`The payload did not arrive within the time budget of ${budgetMs} ms.`);

/** Reads the payload, and gives up on one that is too slow. Of one that is too large it reads only enough to tell. */
export function readStdin(budgetMs: number): Promise<Buffer> {
  async function readToEnd(): Promise<Buffer> {
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      if ((size += chunk.length) > MAX_PAYLOAD_BYTES) break;
    }
    return Buffer.concat(chunks);
  }
  const tooLate = new Promise<never>((_, reject) =>
    setTimeout(() => reject(payloadTooLate(budgetMs)), budgetMs),
  );
  return Promise.race([readToEnd(), tooLate]);
}
