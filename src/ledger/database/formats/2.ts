/** Where bytes came from, and the rivals of a shared change. */
export const FORMAT_2 = `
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
`;
