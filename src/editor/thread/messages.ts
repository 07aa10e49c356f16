export interface Request {
  id: number;
  /** The id of the call that opened a sequence. The method, `next` or `return`, is then the sequence's. */
  sequence?: number;
  method: string;
  args: unknown[];
}

export type Reply =
  | { id: number; kind: 'result'; value: unknown }
  /** The method is an async generator. It runs only as far as it is asked to. */
  | { id: number; kind: 'sequence' }
  | { id: number; kind: 'refusal'; message: string }
  | { id: number; kind: 'fault'; message: string; stack: string | undefined };
