/** What the CLI keeps in `sessions/<id>/`. These are its internal files: recording goes on without them. */
import { basename, dirname, join } from 'node:path';
import { homeOf, modifiedAt, namesIfPresent, sizeOf, wasWrittenSince } from '../kit/agent-files';
import { objectInFile } from '../kit/json-rows';
import { type Fields, fieldsOf, listOf, textOf } from '../kit/payload';
import { waitUntil } from '../kit/wait-until';
import { type Hook, promptIn } from './hook';

const FILE_BYTES = 64 * 1024 * 1024;
const OPENING_LENGTH = 20;
/** The name, `__` and six random characters, which may be underscores too. Cline adds the prefix if they end in `__`. */
const TEAMMATE_FILE = /^(?:teamtask__)?(.+)__[\w-]{6}\.messages\.json$/;

export const clineFolder = (env: NodeJS.ProcessEnv, home: string): string =>
  env.CLINE_DIR?.trim() || join(home, '.cline');

const readJson = (path: string): Fields => objectInFile(path, FILE_BYTES);

/** Cline rewrites its files in place while hooks run, so one may be empty or cut off for a moment. */
async function readWhole(path: string, limitMs: number): Promise<Fields> {
  let fields: Fields = {};
  await waitUntil(() => {
    fields = readJson(path);
    return Object.keys(fields).length > 0 || modifiedAt(path) === 0 || sizeOf(path) > FILE_BYTES;
  }, limitMs);
  return fields;
}

interface Prompt {
  id: string;
  time: number;
  text: string;
}

export interface SavedSession {
  /** The newest. It is saved only once the model has answered it, or the run has ended. */
  prompt?: Prompt;
  isPromptAnswered: boolean;
  isInFirstTurn: boolean;
  /** The session has a record, and the model has not answered in it yet. */
  isNew: boolean;
  forkedFrom?: string;
  title?: string;
  /** The process that made the session, unless that is the daemon which many sessions share. A resume leaves it stale. */
  creator?: number;
  /** Cline saves each of the main agent's calls before it runs the hook. */
  isMainAgentsCall(call: string): boolean;
  /** The names of the teammates that were given a task. */
  teammates(): string[];
}

/** The session as it was at `time`. A hook that Cline does not wait for may run when the files have gone on. */
export async function readSession(
  { env, step, timeLeft }: Hook,
  root: string,
  time: number,
): Promise<SavedSession> {
  const data = env.CLINE_DATA_DIR?.trim() || join(clineFolder(env, homeOf(env)), 'data');
  const name = basename(root);
  const folder = join(env.CLINE_SESSION_DATA_DIR?.trim() || join(data, 'sessions'), name);
  const messagesFile = join(folder, `${name}.messages.json`);
  const record = await readWhole(join(folder, `${name}.json`), timeLeft() / 4);
  // A run that ends before the model has answered is saved only after its last hook was started.
  if ((step === 'cancelled' || step === 'failed') && 'session_id' in record)
    await waitUntil(() => wasWrittenSince(messagesFile, time), timeLeft() / 2);
  const { title, fork } = fieldsOf(record.metadata);
  const messages = listOf((await readWhole(messagesFile, timeLeft() / 4)).messages);
  // A fork begins with copies of its origin's messages.
  const forkedAt = Date.parse(textOf(fieldsOf(fork).forkedAt) ?? '') || 0;
  const own = messages.filter(({ ts }) => Number(ts) >= forkedAt && Number(ts) <= time);
  const prompts = own.flatMap(promptOf);
  const answers = own.filter(({ role }) => role === 'assistant');
  const hubs = join(data, 'locks', 'hub');
  const isDaemon = (pid: unknown): boolean =>
    namesIfPresent(hubs).some((lock) => lock.endsWith('.json') && readJson(join(hubs, lock)).pid === pid);

  return {
    prompt: prompts.at(-1),
    isInFirstTurn: prompts.length <= 1,
    isPromptAnswered: answers.some(({ ts }) => Number(ts) >= (prompts.at(-1)?.time ?? 0)),
    isNew: 'session_id' in record && answers.length === 0,
    forkedFrom: textOf(fieldsOf(fork).forkedFromSessionId),
    title: titleUnlessPrompt(textOf(title), messages.flatMap(promptOf)[0]?.text ?? textOf(record.prompt)),
    creator: prompts.length <= 1 && !isDaemon(record.pid) ? Number(record.pid) || undefined : undefined,
    isMainAgentsCall: (call: string): boolean =>
      messages.some(({ content }) => listOf(content).some(({ id }) => id === call)),
    teammates: () => teammatesBeside(messagesFile),
  };
}

function teammatesBeside(messagesFile: string): string[] {
  const others = namesIfPresent(dirname(messagesFile)).filter((file) => file !== basename(messagesFile));
  return [...new Set(others.flatMap((file) => TEAMMATE_FILE.exec(file)?.[1] ?? []))];
}

function promptOf({ id, role, ts, content }: Fields): Prompt[] {
  const parts = role === 'user' ? listOf(content) : [];
  const text = parts.map((part) => promptIn(textOf(part.text) ?? '')).find((each) => each !== undefined);
  return text === undefined ? [] : [{ id: textOf(id) ?? String(ts), time: Number(ts), text }];
}

/** Cline calls a session by its first prompt until it is renamed. That is no title: a title outlasts a deletion. */
function titleUnlessPrompt(title: string | undefined, prompt: string | undefined): string | undefined {
  const plain = (text: string): string => text.replace(/\s+/g, ' ').trim();
  if (title === undefined || prompt === undefined) return undefined;
  const opening = plain(title.replace(/( \(fork\))+$/, '')).slice(0, OPENING_LENGTH);
  return plain(promptIn(prompt) ?? prompt).startsWith(opening) ? undefined : title;
}
