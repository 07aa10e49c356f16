/**
 * Entry N takes a ledger from format N to N + 1. A released entry is never edited: add another.
 * Times are milliseconds since 1970. Ids that leave the ledger are AUTOINCREMENT, so none is ever reused.
 */
export const MIGRATIONS: readonly string[] = [
  `
CREATE TABLE housekeeping (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  revision INTEGER NOT NULL DEFAULT 0,
  pruned_at INTEGER,
  scrub_pending INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO housekeeping (id) VALUES (1);

CREATE TABLE sources (
  id INTEGER PRIMARY KEY,
  uri TEXT NOT NULL UNIQUE,
  cwd TEXT -- for relative paths in events without a session
) STRICT;

CREATE TABLE roots (
  id INTEGER PRIMARY KEY, -- that of its session
  mode TEXT NOT NULL CHECK (mode IN ('legacy', 'partial', 'full')),
  epoch_start INTEGER CHECK ((epoch_start IS NOT NULL) = (mode = 'partial')),
  pinned INTEGER NOT NULL DEFAULT 0,
  last_activity INTEGER NOT NULL,
  recorded_at INTEGER NOT NULL,
  revision INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX roots_by_activity ON roots (last_activity);

-- The spawner is the parent of a session inside a lineage, and the legacy parent of a root.
CREATE TABLE sessions (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  public_id TEXT NOT NULL UNIQUE,
  root_id INTEGER NOT NULL REFERENCES roots ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
  spawner_id INTEGER REFERENCES sessions ON DELETE SET NULL,
  edge TEXT CHECK (edge IN ('task_spawn', 'session_spawn')),
  spawn_call TEXT,
  creation TEXT NOT NULL CHECK (creation IN ('unseen', 'assumed', 'seen')),
  source_id INTEGER REFERENCES sources,
  native_session TEXT,
  native_agent TEXT, -- '' for the session's own agent
  own_agent TEXT,
  harness TEXT,
  title TEXT,
  title_source TEXT CHECK (title_source IN ('prompt', 'agent', 'user')),
  titled_at INTEGER,
  fork INTEGER NOT NULL DEFAULT 0,
  forked_from TEXT,
  cwd TEXT,
  state TEXT CHECK (state IN ('running', 'idle', 'ended')),
  state_at INTEGER,
  started_at INTEGER,
  last_activity INTEGER,
  archived_at INTEGER,
  deleted_at INTEGER,
  UNIQUE (native_session, native_agent, source_id),
  CHECK (root_id = id OR edge IS NOT NULL),
  CHECK ((deleted_at IS NULL) = (native_session IS NOT NULL))
) STRICT;
CREATE INDEX sessions_by_root ON sessions (root_id);
CREATE INDEX sessions_by_spawner ON sessions (spawner_id) WHERE spawner_id IS NOT NULL;
CREATE INDEX roots_without_folder ON sessions (root_id) WHERE root_id = id AND cwd IS NULL;
CREATE INDEX sessions_by_agent ON sessions (native_agent) WHERE native_agent <> '';

-- A hash of each deleted session's identity, so that its old events are not recorded again, and of each
-- spawning call that it named before that call had arrived.
CREATE TABLE tombstones (identity TEXT PRIMARY KEY, deleted_at INTEGER NOT NULL) STRICT, WITHOUT ROWID;

-- The folders a session worked in or changed files in.
CREATE TABLE places (
  session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
  folder TEXT NOT NULL,
  worked_in INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (session_id, folder)
) STRICT, WITHOUT ROWID;
CREATE INDEX places_by_folder ON places (folder);

CREATE TABLE turns (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
  native_id TEXT NOT NULL,
  prompt TEXT,
  started_at INTEGER NOT NULL,
  outcome TEXT,
  UNIQUE (session_id, native_id)
) STRICT;

-- A call that watches folders has a window from started_at to watched_until. From blind_from on,
-- it may have changed files that it does not report.
CREATE TABLE calls (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
  native_id TEXT NOT NULL,
  turn_id INTEGER,
  tool TEXT,
  command TEXT,
  detail TEXT,
  erased INTEGER NOT NULL DEFAULT 0,
  started_at INTEGER NOT NULL,
  ended_at INTEGER,
  outcome TEXT,
  gap TEXT,
  folders TEXT,
  background_until INTEGER,
  through_editor INTEGER NOT NULL DEFAULT 0,
  imported INTEGER NOT NULL DEFAULT 0,
  watched_until INTEGER GENERATED ALWAYS AS (
    CASE WHEN folders IS NOT NULL AND outcome IS NOT 'denied'
      THEN coalesce(background_until, ended_at, 9007199254740991) END),
  blind_from INTEGER GENERATED ALWAYS AS (
    CASE WHEN ended_at IS NULL OR gap IS NOT NULL THEN started_at
      WHEN background_until IS NOT NULL THEN ended_at END),
  UNIQUE (session_id, native_id)
) STRICT;
CREATE INDEX calls_watching ON calls (watched_until) WHERE watched_until IS NOT NULL;
CREATE INDEX calls_unobserved ON calls (session_id) WHERE gap IS NOT NULL OR background_until IS NOT NULL;

-- Only what the lineage rules and "why did this change" need. Payloads are not kept.
CREATE TABLE events (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  source_id INTEGER NOT NULL,
  native_id TEXT NOT NULL,
  type TEXT NOT NULL,
  parent TEXT,
  subject TEXT,
  shortcut TEXT,
  session_id INTEGER REFERENCES sessions ON DELETE CASCADE,
  turn_id INTEGER,
  call_id INTEGER,
  time INTEGER NOT NULL,
  UNIQUE (source_id, native_id)
) STRICT;
CREATE INDEX events_by_parent ON events (source_id, parent) WHERE parent IS NOT NULL;
CREATE INDEX events_with_shortcut ON events (source_id) WHERE shortcut IS NOT NULL;
CREATE INDEX events_by_session ON events (session_id);

-- The payload of a task or workspace event, as JSON. The event's type says whether it was proposed or applied.
CREATE TABLE context_changes (
  event_id INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE,
  session_id INTEGER,
  payload TEXT NOT NULL
) STRICT;
CREATE INDEX context_changes_by_session ON context_changes (session_id);

CREATE TABLE chunks (
  id INTEGER PRIMARY KEY,
  hash BLOB NOT NULL UNIQUE,
  uses INTEGER NOT NULL,
  data BLOB NOT NULL
) STRICT;

CREATE TABLE contents (
  id INTEGER PRIMARY KEY,
  hash BLOB NOT NULL UNIQUE,
  size INTEGER NOT NULL,
  data BLOB,
  chunks TEXT CHECK ((chunks IS NULL) <> (data IS NULL))
) STRICT;

CREATE TABLE uploads (
  ref TEXT PRIMARY KEY,
  content_id INTEGER NOT NULL REFERENCES contents ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
CREATE INDEX uploads_by_content ON uploads (content_id);

-- Uploads that stay beside the ledger although an event has named them.
CREATE TABLE unused_uploads (
  ref TEXT PRIMARY KEY,
  event_id INTEGER REFERENCES events ON DELETE SET NULL,
  time INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX unused_uploads_by_event ON unused_uploads (event_id);

-- What the hook or the editor saw on disk over a span of time. Receipts are derived from these.
-- A side's state is 'bytes', 'absent' or the reason it is unknown.
CREATE TABLE observations (
  id INTEGER PRIMARY KEY,
  event_id INTEGER NOT NULL,
  session_id INTEGER REFERENCES sessions ON DELETE CASCADE,
  turn_id INTEGER,
  call_id INTEGER,
  claim TEXT NOT NULL CHECK (claim IN ('exact', 'observed', 'person')),
  path TEXT NOT NULL,
  moved_from TEXT,
  git_operation TEXT,
  since INTEGER NOT NULL,
  time INTEGER NOT NULL,
  written_at INTEGER,
  before_state TEXT NOT NULL,
  before_content INTEGER REFERENCES contents CHECK ((before_content IS NOT NULL) = (before_state = 'bytes')),
  before_mode TEXT,
  before_print TEXT,
  after_state TEXT NOT NULL,
  after_content INTEGER REFERENCES contents CHECK ((after_content IS NOT NULL) = (after_state = 'bytes')),
  after_mode TEXT,
  after_print TEXT
) STRICT;
CREATE INDEX observations_by_path ON observations (path, time);
CREATE INDEX observations_by_time ON observations (time);
CREATE INDEX observations_by_session ON observations (session_id);
CREATE INDEX observations_by_before ON observations (before_content);
CREATE INDEX observations_by_after ON observations (after_content);

-- A receipt belongs to the root of its session. Without an attribution it belongs to none.
CREATE TABLE receipts (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  session_id INTEGER REFERENCES sessions ON DELETE CASCADE,
  attribution TEXT CHECK (attribution IN ('exact', 'observed', 'shared')),
  turn_id INTEGER,
  call_id INTEGER,
  event_id INTEGER,
  report TEXT CHECK (report IN ('file', 'call')), -- how a producer reported it; NULL if we observed it
  twin_event_id INTEGER, -- the event that reported the same change the other way
  observation_id INTEGER REFERENCES observations ON DELETE SET NULL,
  piece INTEGER,
  witness_id INTEGER REFERENCES sessions ON DELETE SET NULL, -- who read the bytes, if not its own session
  path TEXT NOT NULL,
  operation TEXT NOT NULL CHECK (operation IN ('create', 'update', 'remove')),
  moved_from TEXT,
  git_operation TEXT,
  imported INTEGER NOT NULL DEFAULT 0,
  since INTEGER NOT NULL,
  time INTEGER NOT NULL,
  before_state TEXT NOT NULL,
  before_content INTEGER REFERENCES contents CHECK ((before_content IS NOT NULL) = (before_state = 'bytes')),
  before_mode TEXT,
  after_state TEXT NOT NULL,
  after_content INTEGER REFERENCES contents CHECK ((after_content IS NOT NULL) = (after_state = 'bytes')),
  after_mode TEXT,
  CHECK (attribution IS NULL OR session_id IS NOT NULL)
) STRICT;
CREATE INDEX receipts_by_session ON receipts (session_id, path, report);
CREATE INDEX receipts_by_path ON receipts (path, time);
CREATE INDEX receipts_by_event ON receipts (event_id);
CREATE INDEX receipts_by_twin ON receipts (twin_event_id) WHERE twin_event_id IS NOT NULL;
CREATE INDEX receipts_unattributed ON receipts (path) WHERE attribution IS NULL;
CREATE UNIQUE INDEX receipts_by_observation ON receipts (observation_id, piece, session_id)
  WHERE observation_id IS NOT NULL;
CREATE INDEX receipts_by_witness ON receipts (witness_id) WHERE witness_id IS NOT NULL;
CREATE INDEX receipts_by_before ON receipts (before_content) WHERE before_content IS NOT NULL;
CREATE INDEX receipts_by_after ON receipts (after_content) WHERE after_content IS NOT NULL;

-- A file counts as reviewed while all of its receipts are.
CREATE TABLE reviews (receipt_id INTEGER PRIMARY KEY REFERENCES receipts ON DELETE CASCADE) STRICT;

CREATE TABLE reverts (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  root_id INTEGER NOT NULL REFERENCES roots ON DELETE CASCADE,
  time INTEGER NOT NULL
) STRICT;
CREATE INDEX reverts_by_root ON reverts (root_id);

-- What a revert found and what it wrote, deflated. NULL is no file.
CREATE TABLE replacements (
  id INTEGER PRIMARY KEY,
  revert_id INTEGER NOT NULL REFERENCES reverts ON DELETE CASCADE,
  path TEXT NOT NULL,
  permissions INTEGER,
  replaced_mode TEXT,
  written_mode TEXT,
  replaced BLOB,
  written BLOB,
  UNIQUE (revert_id, path)
) STRICT;

-- The saved files may hold the deleted session's lines.
CREATE TRIGGER reverts_go_with_a_member AFTER UPDATE OF deleted_at ON sessions WHEN NEW.deleted_at NOTNULL
BEGIN DELETE FROM reverts WHERE root_id = NEW.root_id; END;

CREATE TABLE rejected (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  digest BLOB NOT NULL UNIQUE,
  time INTEGER NOT NULL,
  text TEXT NOT NULL,
  problems TEXT NOT NULL
) STRICT;
`,
  `
-- The file is older than the call that brought it, so the session did not write its lines.
ALTER TABLE observations ADD COLUMN arrived INTEGER NOT NULL DEFAULT 0;
ALTER TABLE receipts ADD COLUMN arrived INTEGER NOT NULL DEFAULT 0;

-- The lines that the change adds were in the file earlier, so the session put them back and did not write them.
ALTER TABLE observations ADD COLUMN restored INTEGER NOT NULL DEFAULT 0;
ALTER TABLE receipts ADD COLUMN restored INTEGER NOT NULL DEFAULT 0;

-- The permission bits that the file had before the change.
ALTER TABLE observations ADD COLUMN permissions INTEGER;
ALTER TABLE receipts ADD COLUMN permissions INTEGER;

-- Short hashes of the session and the agent that any view of the event has named.
ALTER TABLE events ADD COLUMN session_mark INTEGER;
ALTER TABLE events ADD COLUMN agent_mark INTEGER;

-- Which of the call's folders are linked worktrees, and what its command's words say that it writes. Both are JSON.
ALTER TABLE calls ADD COLUMN worktrees TEXT;
ALTER TABLE calls ADD COLUMN words TEXT;

-- The others who may have made a shared change. A row without a session is a person or a deleted session: it names
-- nobody, and keeps the change in doubt.
CREATE TABLE rivals (
  id INTEGER PRIMARY KEY,
  receipt_id INTEGER NOT NULL REFERENCES receipts ON DELETE CASCADE,
  session_id INTEGER REFERENCES sessions ON DELETE SET NULL,
  turn_id INTEGER
) STRICT;
CREATE INDEX rivals_by_receipt ON rivals (receipt_id);
CREATE INDEX rivals_by_session ON rivals (session_id);

-- A deleted descendant keeps its row for its own root's sake. Other roots must not name it.
CREATE TRIGGER rivals_forget_a_member AFTER UPDATE OF deleted_at ON sessions WHEN NEW.deleted_at NOTNULL
BEGIN
  UPDATE rivals SET session_id = NULL WHERE session_id = NEW.id AND NEW.root_id <>
    (SELECT root_id FROM receipts r JOIN sessions s ON s.id = r.session_id WHERE r.id = receipt_id);
END;

-- Lists of files are cached by their root's revision, and they show the rivals' titles.
CREATE TRIGGER forgetting_a_rival_revises_the_root AFTER UPDATE OF session_id ON rivals
BEGIN
  UPDATE rivals SET turn_id = NULL WHERE id = NEW.id;
  UPDATE roots SET revision = revision + 1 WHERE id =
    (SELECT root_id FROM receipts r JOIN sessions s ON s.id = r.session_id WHERE r.id = NEW.receipt_id);
END;
CREATE TRIGGER renaming_a_rival_revises_the_root AFTER UPDATE OF title ON sessions WHEN NEW.title IS NOT OLD.title
BEGIN
  UPDATE roots SET revision = revision + 1 WHERE id IN (
    SELECT root_id FROM rivals JOIN receipts r ON r.id = receipt_id JOIN sessions s ON s.id = r.session_id
    WHERE rivals.session_id = NEW.id);
END;
`,
  `
-- The checkouts in which a session worked, as its last call there left them. A worktree may be gone since.
CREATE TABLE checkouts (
  session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
  top TEXT NOT NULL,
  repository TEXT NOT NULL,
  branch TEXT,
  time INTEGER NOT NULL,
  PRIMARY KEY (session_id, top)
) STRICT, WITHOUT ROWID;
CREATE INDEX checkouts_by_top ON checkouts (top, time, repository);

-- The commits that agents' own calls made.
CREATE TABLE commits (
  call_id INTEGER NOT NULL REFERENCES calls ON DELETE CASCADE,
  hash TEXT NOT NULL,
  repository TEXT NOT NULL,
  time INTEGER NOT NULL,
  PRIMARY KEY (call_id, hash)
) STRICT, WITHOUT ROWID;
CREATE INDEX commits_by_repository ON commits (repository, time);

-- Which of the receipt's lines the mark covers, as JSON. NULL, as in every earlier mark, covers them all.
ALTER TABLE reviews ADD COLUMN lines TEXT;

CREATE INDEX renames_by_source ON receipts (moved_from, path) WHERE moved_from IS NOT NULL;
CREATE INDEX renames_by_target ON receipts (path, moved_from) WHERE moved_from IS NOT NULL;
`,
  `
-- The person's verdicts that what changed at a path over a span of time was not the session's work. The file is the
-- name under which the session listed it. The index holds every column, so that a rebuild can restore a lost row.
CREATE TABLE disownments (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
  file TEXT NOT NULL,
  path TEXT NOT NULL,
  since INTEGER NOT NULL,
  time INTEGER NOT NULL
) STRICT;
CREATE INDEX disownments_by_path ON disownments (path, time, since, session_id, file);
CREATE INDEX disownments_by_session ON disownments (session_id);

-- These follow from the verdicts. A receipt whose attribution they changed keeps the recorded one beside it. A disowned
-- receipt is passed on, and listed nowhere, if another stands for its change. That may be a copy, inherited by a rival.
ALTER TABLE receipts ADD COLUMN recorded_attribution TEXT CHECK (recorded_attribution IN ('observed', 'shared'));
ALTER TABLE receipts ADD COLUMN passed_on INTEGER NOT NULL DEFAULT 0;
ALTER TABLE receipts ADD COLUMN inherited_from INTEGER REFERENCES receipts ON DELETE CASCADE;
CREATE UNIQUE INDEX receipts_by_inheritance ON receipts (inherited_from, session_id) WHERE inherited_from IS NOT NULL;
ALTER TABLE rivals ADD COLUMN cleared INTEGER NOT NULL DEFAULT 0;

-- A hunk that was undone by an edit in an editor. Only its two versions count: the editor has its own undo, and the
-- edit may never have been saved.
ALTER TABLE reverts ADD COLUMN by_edit INTEGER NOT NULL DEFAULT 0;

-- What our own hook or history import saw of a session: its folders at its latest start, and its last sign of life.
CREATE TABLE resume_points (
  session_id INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
  folder TEXT,
  project TEXT CHECK ((project IS NULL) = (folder IS NULL)),
  started_at INTEGER,
  time INTEGER NOT NULL,
  ended INTEGER NOT NULL
) STRICT;
CREATE TRIGGER resume_point_goes_with_a_member AFTER UPDATE OF deleted_at ON sessions WHEN NEW.deleted_at NOTNULL
BEGIN DELETE FROM resume_points WHERE session_id = NEW.id; END;

-- Earlier formats do not say who reported a session's folder. Only the hook can have named a watched folder or a checkout.
INSERT INTO resume_points (session_id, folder, project, time, ended)
SELECT id, folder, folder, last_activity, state IS 'ended' FROM (
  SELECT id, last_activity, state, coalesce(
    (SELECT folders ->> 0 FROM calls WHERE session_id = s.id AND json_valid(folders) ORDER BY started_at LIMIT 1),
    (SELECT top FROM checkouts WHERE session_id = s.id ORDER BY time LIMIT 1)) AS folder
  FROM sessions s WHERE deleted_at IS NULL AND last_activity NOTNULL)
WHERE folder NOTNULL;
`,
];
