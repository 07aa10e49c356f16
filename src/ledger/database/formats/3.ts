/** Checkouts, agents' commits, and marks on single lines. */
export const FORMAT_3 = `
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
`;
