import { allAgents } from '../agents/registry';
import { Refusal } from '../model/refusal';
import { MAX_PAYLOAD_BYTES } from '../store/resident/requests';

export function parsePayload(bytes: Buffer, env: NodeJS.ProcessEnv): unknown {
  if (bytes.length > MAX_PAYLOAD_BYTES)
    throw new Refusal(`The payload is larger than the limit of ${MAX_PAYLOAD_BYTES / 1024 / 1024} MiB.`);
  const text = bytes.toString();
  if (mayHaveComeThroughPowerShell(text)) {
    for (const { restorePayload } of allAgents()) {
      const payload = restorePayload?.(text, env);
      if (payload) return payload;
    }
  }
  try {
    // Trimming removes byte order marks, of which PowerShell may send two.
    return JSON.parse(text.trimStart());
  } catch {
    throw new Refusal(`The payload (${bytes.length} bytes) is not JSON.`);
  }
}

/** PowerShell puts a byte order mark before the text that it pipes, or a CRLF after it. */
const mayHaveComeThroughPowerShell = (text: string): boolean =>
  !text.startsWith('{') || text.endsWith('\r\n');
