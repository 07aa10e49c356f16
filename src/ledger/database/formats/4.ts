/** The person's verdicts, undos by an edit, and where a session can be resumed. */
export const FORMAT_4 = `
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
`;
