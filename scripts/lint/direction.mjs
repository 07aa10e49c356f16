// Keeps imports pointing down the table in docs/architecture.md, and keeps each place from what it must not know.

import { posix } from 'node:path';
import { importRule, nameInSource } from './imports.mjs';

/** The places in src/, from the top down. A file may import from its own row and from the rows below. */
export const ROWS = [
  ['extension', 'editor', 'cli', 'hook', 'upkeep'],
  ['service'],
  ['history', 'receivers'],
  ['changes'],
  ['recorder'],
  ['agents'],
  ['ledger'],
  ['capture'],
  ['store', 'protocol'],
  ['text', 'model'],
];

/** All that the hook's process may load. It runs on Node 20, at every step of an agent. */
const IN_THE_HOOK = /^(hook|recorder(?!\/upkeep\/)|agents|capture)\//;

/** A file in one agent's folder. */
const OF_AN_AGENT = /^agents\/(?!(kit|setup)\/)[^/]+\//;

/** Imports that the direction would allow. `types` lets `import type` through, and `withinFolder` a neighbour. */
const MUST_NOT_KNOW = [
  {
    from: /^(?!extension$|editor\/)/,
    to: /^(extension$|editor\/)/,
    why: 'Only the extension knows the editor.',
  },
  { from: /^(?!cli\/)/, to: /^cli\//, why: 'The command line is an entry point.' },
  { from: /^(?!upkeep\/)/, to: /^upkeep\//, why: 'upkeep/ is a process of its own. Use service/upkeep.' },
  { from: /^(?!hook\/)/, to: /^hook\//, why: "hook/ is only the hook's process. Use recorder/." },
  { from: /^(extension$|editor\/|cli\/)/, to: /^ledger\//, types: true, why: 'Ask the service.' },
  {
    from: IN_THE_HOOK,
    to: /^(service|history|receivers|changes|recorder\/upkeep|ledger)\//,
    why: 'The hook does not load the ledger.',
  },
  {
    from: IN_THE_HOOK,
    to: /^protocol\/(?!(extensions|limits)$)/,
    types: true,
    why: 'The hook does not load the validator: import only types, `extensions` or `limits`.',
  },
  {
    from: /^receivers\//,
    to: /^(history|changes|recorder|ledger)\//,
    why: 'A receiver only fills the inbox.',
  },
  {
    from: /^(hook\/|recorder\/|agents\/(?!registry$))/,
    to: OF_AN_AGENT,
    withinFolder: true,
    why: "Only agents/registry.ts knows the agents. Put what differs into the agent's definition.",
  },
  {
    from: /^(?!changes\/seen\/)/,
    to: /^ledger\/query\/seen-texts$/,
    why: "A text as an agent saw it is not the file's bytes. Only changes/seen/ reads it.",
  },
  {
    from: /^(?!changes\/(evidence|file-patches)$|service\/changes$)/,
    to: /^changes\/seen\//,
    types: true,
    withinFolder: true,
    why: 'A text as an agent saw it is only for showing. Nothing may be written or staged from it.',
  },
  {
    from: /^changes\/(revert|stage|hunks|fate)\//,
    to: /^changes\/(evidence|file-patches|export-patch)$/,
    why: "These give texts as an agent saw them, which must never reach the user's files or git.",
  },
  { from: /^capture\//, to: /\/open-calls?$/, why: 'capture/ knows no call.' },
  {
    from: /^store\/(?!inbox-rejections$)/,
    to: /^protocol\//,
    why: 'The store does not know what events mean.',
  },
  { from: /^protocol\//, to: /^store\//, why: 'The protocol does not know the disk.' },
  { from: /^model\//, to: /^text\//, why: 'text/ imports model/, so the reverse would make a circle.' },
];

const rowOf = (name) => ROWS.findIndex((places) => places.includes(name.split('/')[0]));

export const direction = importRule(({ file, target, isTypeOnly }) => {
  const [from, to] = [file, target].map(nameInSource);
  const unplaced = [from, to].find((name) => rowOf(name) < 0);
  if (unplaced) return `${unplaced} is in none of the places of docs/architecture.md.`;
  if (rowOf(to) < rowOf(from))
    return `Imports point down the table in docs/architecture.md, and ${to} is above.`;
  const isNeighbour = posix.dirname(from) === posix.dirname(to);
  const isExempt = (rule) => (rule.types && isTypeOnly) || (rule.withinFolder && isNeighbour);
  return MUST_NOT_KNOW.find((rule) => rule.from.test(from) && rule.to.test(to) && !isExempt(rule))?.why;
});
