/** Whose the lines of a file were, for when its contents have expired. */
export const LASTING_BLAME = `
-- The lines that a receipt changed last, as deflated fingerprints. The author is the receipt that wrote their words.
CREATE TABLE kept_lines (
  id INTEGER PRIMARY KEY,
  receipt_id INTEGER NOT NULL REFERENCES receipts ON DELETE CASCADE,
  author_id INTEGER REFERENCES receipts ON DELETE SET NULL,
  prints BLOB NOT NULL,
  -- Where the lines were found, if the file had another name by then. Only its contents may have shown that.
  moved_to TEXT
) STRICT;
CREATE INDEX kept_lines_by_new_name ON kept_lines (moved_to) WHERE moved_to NOTNULL;
CREATE INDEX kept_lines_by_receipt ON kept_lines (receipt_id);
CREATE INDEX kept_lines_by_author ON kept_lines (author_id);

-- A deleted descendant's receipts stay under its root.
CREATE TRIGGER kept_lines_go_with_a_member AFTER UPDATE OF deleted_at ON sessions WHEN NEW.deleted_at NOTNULL
BEGIN
  DELETE FROM kept_lines WHERE receipt_id IN (SELECT id FROM receipts WHERE session_id = NEW.id);
  UPDATE kept_lines SET author_id = NULL WHERE author_id IN (SELECT id FROM receipts WHERE session_id = NEW.id);
END;
`;
