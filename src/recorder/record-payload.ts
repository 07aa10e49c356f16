/** Records one payload in steps that a second attempt can take up: its translation, and then each of its reports. */
import type { Report } from '../agents/kit/signal';
import { uniqueName } from '../store/atomic-file';
import { finishClosing } from '../store/open-calls';
import { finishStep, resumeSteps } from '../store/resident/journal';
import { type Recorder, recordReport } from './record-report';

interface Translation {
  reports: Report[];
  /** For the events that nothing in a report identifies. */
  unique: string;
}

/** Returns the payload's reports. One that was delivered just before a kill is sent again, under the same ids. */
export async function recordPayload(
  translate: () => Report[] | Promise<Report[]>,
  recorder: Recorder,
): Promise<Report[]> {
  const { store } = recorder;
  const [earlier, ...delivered] = resumeSteps(store) as [Translation?, ...closedCalls: string[][]];
  const { reports, unique } = earlier ?? { reports: await translate(), unique: uniqueName() };
  if (!earlier) finishStep(store, { reports, unique } satisfies Translation);

  for (const key of delivered.flat()) finishClosing(store, key);
  for (const [at, report] of reports.entries()) {
    if (at < delivered.length) continue;
    recordReport(report, recorder, {
      unique: `${unique}-${at}`,
      onDelivered: (closedCalls) => finishStep(store, closedCalls),
    });
  }
  return reports;
}
