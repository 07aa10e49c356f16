import type { IncomingMessage, ServerResponse } from 'node:http';

export interface Reply {
  status: number;
  /** Sent as JSON. */
  body?: object;
  headers?: Record<string, string>;
}

export const refusal = (status: number, error: string, headers?: Reply['headers']): Reply => ({
  status,
  body: { error },
  headers,
});

/** One request and its reply. The body is read only on demand, so a refused request takes no memory. */
export class Exchange {
  constructor(
    readonly request: IncomingMessage,
    private readonly response: ServerResponse,
  ) {}

  /** Returns a refusal unless the body has this media type and is not compressed. */
  refuseOtherThan(mediaType: string): Reply | undefined {
    const { 'content-type': type = '', 'content-encoding': encoding = 'identity' } = this.request.headers;
    if (type.split(';', 1)[0]?.trim().toLowerCase() !== mediaType) {
      return refusal(415, `The Content-Type must be ${mediaType}.`);
    }
    return encoding.toLowerCase() === 'identity'
      ? undefined
      : refusal(415, 'The body must not be compressed.');
  }

  /** Returns undefined as soon as the body is known to exceed the limit. */
  async readBody(limit: number): Promise<Buffer | undefined> {
    const { request } = this;
    if (Number(request.headers['content-length']) > limit) return undefined;
    if (request.headers.expect) this.response.writeContinue();
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > limit) return undefined;
      chunks.push(chunk);
    }
    return Buffer.concat(chunks.splice(0));
  }

  send({ status, body, headers }: Reply): void {
    // The unread body is discarded rather than cut off, or a sender that is still writing would not see the status.
    this.request.resume();
    this.response.writeHead(status, body ? { ...headers, 'content-type': 'application/json' } : headers);
    this.response.end(body && JSON.stringify(body));
  }
}
