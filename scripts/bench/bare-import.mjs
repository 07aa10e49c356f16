// The baseline for import: JSON.parse and one SQLite insert for each line, in one transaction.
import Sqlite from 'better-sqlite3';
import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';

const [stream, file] = process.argv.slice(2);
const database = new Sqlite(file);
database.pragma('journal_mode = WAL');
database.exec('CREATE TABLE events (id TEXT, message TEXT); BEGIN');
const insert = database.prepare('INSERT INTO events VALUES (?, ?)');
for await (const line of createInterface({ input: createReadStream(stream) })) {
  insert.run(JSON.parse(line).params.event.id, line);
}
database.exec('COMMIT');
database.close();
