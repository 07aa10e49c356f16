/** Events as our own hook reports a shell call. */
import { randomBytes } from 'node:crypto';
import { at, capture, type Story } from '../story';

export const noise = (bytes) => randomBytes(bytes / 2).toString('hex');

export const shell = (time, facts = {}) => ({
  time: at(time),
  ...capture({ call: { kind: 'shell', folders: ['/work'], ...facts } }),
});

/** A file that appeared between two times. */
export function sighting(s: Story, who, call, [since, time], content, claim = 'observed') {
  const change = {
    claim,
    call,
    since: at(since),
    before: { kind: 'absent' },
    after: { kind: 'bytes', base64: btoa(content) },
  };
  return s.edit(who, '/work/seen', null, undefined, { time: at(time), ...capture({ change }) });
}

/** One whole shell call in which the file appears. */
export const shellCall = (s: Story, who, [since, time], content) => [
  s.call(who, 'run', 'Bash', {}, shell(since)),
  sighting(s, who, 'run', [since, time], content),
  s.result(who, 'run', 'Bash', {}, shell(time)),
];
