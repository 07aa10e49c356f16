/** The first tables. */
export const FORMAT_1 = `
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
`;
