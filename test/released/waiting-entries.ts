// Edits that still wait in the inbox when Agent Lineage is upgraded.

/** Where the stored edits were made: a path that says nothing about any machine. */
export const RECORDED_IN = '/tmp/released-entries';

/** Each file's contents, from before its first edit to after its last. */
export const VERSIONS = {
  // Enough for their entries to be merged.
  'often.txt': Array.from({ length: 34 }, (_, count) => Buffer.from(`één ${count}\r\n`)),
  'large.txt': ['one', 'two', 'three'].map((word) => Buffer.from(`${word}\n${'line\n'.repeat(20_000)}`)),
  'small.bin': [Buffer.of(), Buffer.of(0x89, 0, 0xff, 0xfe)],
};
