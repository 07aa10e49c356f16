/** Keeps the secrets in received messages out of the inbox, and erases their uploads. */
import { existsSync } from 'node:fs';
import { withoutSecrets } from '../capture/rejected-text';
import {
  type ReportedFile,
  reportedFilesOf,
  secretsAmong,
  uploadsOf,
  withoutSides,
} from '../capture/reported-secrets';
import { reportedPathTest } from '../capture/secrets';
import { absolutePath } from '../model/paths';
import { messageOf, Refusal } from '../model/refusal';
import type { AhpEvent } from '../protocol/events';
import { COMMAND_ARGUMENTS } from '../protocol/kept-arguments';
import type { StreamMessage } from '../protocol/read-stream';
import type { Rejection } from '../store/inbox-rejections';
import type { Store } from '../store/paths';
import { readSettings } from '../store/settings';
import { readUpload, removeUpload, uploadRefsIn } from '../store/uploads';

/** A receiver may run for weeks, so it forgets its sessions' folders once it knows this many sessions. */
const MOST_SESSIONS = 10_000;

interface SessionFolders {
  cwd: string | null;
  roots: string[];
}

export class SecretFilter {
  private readonly folders = new Map<string, SessionFolders>();
  private lastPatterns: string[] = [];

  constructor(
    private readonly store: Store,
    private readonly onFault: (error: unknown) => void,
  ) {
    try {
      this.readPatterns();
    } catch {
      // Broken settings are reported with the first file that they concern.
    }
  }

  /** The event without the contents of secrets. */
  event(event: AhpEvent): AhpEvent {
    const { cwd, roots } = this.followFolders(event);
    const files = reportedFilesOf(event);
    if (files.length === 0) return event;

    const patterns = this.patterns();
    const secrets = secretsAmong(files, {
      isSecret: reportedPathTest(patterns ?? [], cwd === null ? roots : [cwd, ...roots]),
      cwd,
      readUpload: (ref) => readUpload(this.store, ref),
    });
    const isDropped = (file: ReportedFile): boolean => secrets.has(file) || !patterns;
    for (const ref of files.filter(isDropped).flatMap(uploadsOf)) removeUpload(this.store, ref);
    const filtered = <File extends ReportedFile>(file: File): File =>
      isDropped(file) ? withoutSides(file, secrets.has(file) ? 'excluded' : 'withheld') : file;

    if (event.type === 'file.changed') return { ...event, changes: event.changes.map(filtered) };
    if (event.type !== 'tool.after') return event;
    // A command that wrote a secret probably holds it.
    const withheld = files.some(isDropped) ? COMMAND_ARGUMENTS : [];
    const input = Object.fromEntries(
      Object.entries(event.tool.input).filter(([name]) => !withheld.includes(name)),
    );
    return { ...event, tool: { ...event.tool, input }, fileChanges: event.fileChanges?.map(filtered) };
  }

  /** What may be kept of the invalid messages. */
  rejections(messages: readonly StreamMessage[]): Rejection[] {
    const invalid = messages.flatMap(({ text, verdict }) =>
      verdict.kind === 'invalid' ? { text, problems: verdict.problems } : [],
    );
    const patterns = invalid.length > 0 ? this.patterns() : [];
    return invalid.map((rejection) => {
      const { namesSecret, ...kept } = withoutSecrets(rejection, patterns);
      if (namesSecret) for (const ref of uploadRefsIn(rejection.text)) removeUpload(this.store, ref);
      return kept;
    });
  }

  /** Read each time, so that a new pattern holds at once. Undefined if the settings cannot be read. */
  private patterns(): string[] | undefined {
    try {
      return this.readPatterns();
    } catch (error) {
      this.onFault(
        new Refusal(`No file contents are recorded until the settings are fixed. ${messageOf(error)}`),
      );
      return undefined;
    }
  }

  /** A receiver may outlive the store. It makes a new one with its next event, and the user's patterns still hold. */
  private readPatterns(): string[] {
    if (existsSync(this.store.settings)) this.lastPatterns = readSettings(this.store).secretPatterns;
    return this.lastPatterns;
  }

  /** The folders of the event's session, as far as this process has heard of them. A subagent starts in its session's. */
  private followFolders(event: AhpEvent): SessionFolders {
    const { source, session } = event;
    const [main, own] = [undefined, session?.agent?.id].map((agent) =>
      JSON.stringify([source, session?.id, agent]),
    ) as [string, string];
    let known = this.folders.get(own) ?? this.folders.get(main) ?? { cwd: null, roots: [] };
    const moved = event.type === 'workspace.change.after' ? event.workspace.change : undefined;
    for (const { cwd, workspaceRoots } of [session ?? {}, moved ?? {}]) {
      known = {
        cwd: cwd ? absolutePath(cwd, known.cwd) : known.cwd,
        roots: workspaceRoots?.map((root) => absolutePath(root, known.cwd)) ?? known.roots,
      };
    }
    if (this.folders.size >= MOST_SESSIONS) this.folders.clear();
    this.folders.set(own, known);
    return known;
  }
}
