/** Queues the session of a changed row. No OR IGNORE, because the statement that fires a trigger can override that. */
function queueAfter(name: string, change: string, ...sessions: string[]): string {
  const inserts = sessions.map(
    (session) => `INSERT INTO search_queue SELECT ${session}
    WHERE ${session} NOTNULL AND NOT EXISTS (SELECT 1 FROM search_queue WHERE session = ${session});`,
  );
  return `CREATE TRIGGER search_${name} AFTER ${change} BEGIN ${inserts.join(' ')} END;`;
}

/** The triggers of a table whose rows belong to a session. A row is not searched while all of `needed` are NULL. */
function queueOnChanges(table: string, needed: string[], others: string[] = []): string {
  const wasSearched = needed.map((column) => `OLD.${column} NOTNULL`).join(' OR ');
  return [
    queueAfter(`${table}_removed`, `DELETE ON ${table} WHEN ${wasSearched}`, 'OLD.session_id'),
    queueAfter(
      `${table}_changed`,
      `UPDATE OF ${['session_id', ...needed, ...others].join(', ')} ON ${table}`,
      'OLD.session_id',
      'NEW.session_id',
    ),
  ].join('\n');
}

/** The index that finds sessions by their words. Everything named `search_…` is derived from the other tables. */
export const SEARCH = `
-- One document for each session. It holds no text and no positions, only which terms the session has.
CREATE VIRTUAL TABLE search_terms USING fts5 (
  terms, content = '', contentless_delete = 1, detail = none, prefix = '1 2 3 4', tokenize = "ascii tokenchars '_'");
CREATE VIRTUAL TABLE search_vocabulary USING fts5vocab (search_terms, instance);

-- A document's id is minus its session's last activity, or the next free number. So the newest comes first, and FTS5
-- reads forwards, which is much faster.
CREATE TABLE search_documents (id INTEGER PRIMARY KEY, session INTEGER NOT NULL UNIQUE) STRICT;

-- The sessions whose document is missing or out of date, deleted ones included.
CREATE TABLE search_queue (session INTEGER PRIMARY KEY) STRICT;
INSERT INTO search_queue SELECT id FROM sessions;

${queueAfter('sessions_removed', 'DELETE ON sessions', 'OLD.id')}
${queueAfter(
  'sessions_changed',
  `UPDATE OF title, last_activity ON sessions
  WHEN (NEW.title, NEW.last_activity) IS NOT (OLD.title, OLD.last_activity)`,
  'NEW.id',
)}
-- A turn and a call get their text by an update. The code that adds a receipt queues its session itself.
${queueOnChanges('turns', ['prompt'])}
${queueOnChanges('calls', ['command', 'detail'])}
${queueOnChanges('receipts', ['attribution'], ['path', 'moved_from'])}
${queueAfter('commits_added', 'INSERT ON commits', '(SELECT session_id FROM calls WHERE id = NEW.call_id)')}
`;
