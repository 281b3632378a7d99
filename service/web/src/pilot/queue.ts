// One nurse's way through the alarms that wait for a verdict, as pure steps.

import type { Alarm } from "../api/types";

export type Verdict = NonNullable<Alarm["verdict"]>;

export interface Queue {
  /** Only the nurse's own steps change it, so that a tap never lands on another alarm. */
  current: Alarm | null;
  /** The uids that have a verdict, which a list fetched earlier may not know. */
  done: string[];
  skipped: string[];
  /** This nurse's verdicts, the latest last. */
  given: { alarm: Alarm; verdict: Verdict }[];
}

export const EMPTY: Queue = { current: null, done: [], skipped: [], given: [] };

/** Returns the alarms without a verdict, skipped ones too. */
export const leftIn = (queue: Queue, listed: Alarm[]) =>
  listed.filter(({ uid }) => !queue.done.includes(uid));

const openIn = (queue: Queue, listed: Alarm[]) =>
  leftIn(queue, listed).filter(({ uid }) => !queue.skipped.includes(uid));

/** Goes to the next older alarm, and after the oldest to the newest. `listed` is newest first. */
export function advance(queue: Queue, listed: Alarm[]): Queue {
  const open = openIn(queue, listed);
  const older = open.find((alarm) => (alarm.id ?? 0) < (queue.current?.id ?? 0));
  return { ...queue, current: older ?? open[0] ?? null };
}

export function skip(queue: Queue, listed: Alarm[], alarm: Alarm): Queue {
  return advance({ ...queue, skipped: [...queue.skipped, alarm.uid] }, listed);
}

export function judge(queue: Queue, listed: Alarm[], alarm: Alarm, verdict: Verdict): Queue {
  const given = [...queue.given, { alarm, verdict }];
  return advance({ ...queue, given, done: [...queue.done, alarm.uid] }, listed);
}

/**
 * Leaves an alarm that a colleague has judged. She is about to judge the next ones too, so this
 * goes on from far down the list. `chance` is from 0 to 1, and keeps a third nurse apart.
 */
export function giveWay(queue: Queue, listed: Alarm[], alarm: Alarm, chance: number): Queue {
  const without = { ...queue, done: [...queue.done, alarm.uid] };
  const open = openIn(without, listed);
  const next = Math.max(
    open.findIndex((each) => (each.id ?? 0) < (alarm.id ?? 0)),
    0,
  );
  const ahead = Math.floor((open.length * (1 + chance)) / 3);
  return { ...without, current: open[(next + ahead) % open.length] ?? null };
}

/** Goes back to the alarm of the last verdict. */
export function takeBack(queue: Queue): Queue {
  const last = queue.given.at(-1);
  if (!last) return queue;
  const done = queue.done.filter((uid) => uid !== last.alarm.uid);
  return { ...queue, current: last.alarm, done, given: queue.given.slice(0, -1) };
}
