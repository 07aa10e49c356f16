/** What led to a turn. */
export const CAUSES = `
-- Where an agent says why a turn began. The key of a notification is the ids of the calls whose background work has
-- ended, one on each line. The key of a message is also on the call that sent it.
ALTER TABLE turns ADD COLUMN cause TEXT CHECK (cause IN ('spawn', 'message', 'notification', 'unknown'));
ALTER TABLE turns ADD COLUMN cause_key TEXT;
ALTER TABLE calls ADD COLUMN message_key TEXT;
CREATE INDEX calls_by_message ON calls (message_key) WHERE message_key IS NOT NULL;
CREATE INDEX turns_by_message ON turns (cause_key) WHERE cause = 'message';
CREATE INDEX turn_starts_with_parent ON events (turn_id) WHERE type = 'turn.start' AND parent IS NOT NULL;

-- The key is a hash of the message, so it goes with the subagent that got the message.
CREATE TRIGGER message_key_goes_with_its_turn AFTER DELETE ON turns WHEN OLD.cause = 'message'
BEGIN UPDATE calls SET message_key = NULL WHERE message_key = OLD.cause_key; END;
`;
