import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Writes a past Claude Code session that created one file, an hour ago, and returns its id. */
export function writeTranscript(home, cwd, prompt, name, content) {
  const sessionId = randomUUID();
  const filePath = join(cwd, name);
  const call = `toolu_${randomUUID()}`;
  const rows = [
    { type: 'user', message: { role: 'user', content: prompt } },
    {
      type: 'assistant',
      message: {
        role: 'assistant',
        content: [{ type: 'tool_use', id: call, name: 'Write', input: { file_path: filePath, content } }],
      },
    },
    {
      type: 'user',
      message: { role: 'user', content: [{ type: 'tool_result', tool_use_id: call, content: 'Created.' }] },
      toolUseResult: { type: 'create', filePath, content, structuredPatch: [], originalFile: null },
    },
  ];
  const lines = rows.map((row, index) => {
    const timestamp = new Date(Date.now() - 3_600_000 + index * 1000).toISOString();
    const chain = {
      uuid: `${sessionId}-${index}`,
      parentUuid: index === 0 ? null : `${sessionId}-${index - 1}`,
    };
    return `${JSON.stringify({ ...row, ...chain, sessionId, cwd, timestamp, isSidechain: false })}\n`;
  });
  const folder = join(home, '.claude', 'projects', cwd.replace(/[^a-z0-9]/gi, '-'));
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${sessionId}.jsonl`), lines.join(''));
  return sessionId;
}
