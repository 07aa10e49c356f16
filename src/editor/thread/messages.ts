export interface Request {
  id: number;
  method: string;
  args: unknown[];
}

export type Reply =
  | { id: number; kind: 'result'; value: unknown }
  | { id: number; kind: 'refusal'; message: string }
  | { id: number; kind: 'fault'; message: string; stack: string | undefined };
