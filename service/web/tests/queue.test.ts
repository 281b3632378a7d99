import { expect, test } from "vitest";
import { advance, EMPTY, giveWay, judge, leftIn, skip, takeBack } from "../src/pilot/queue";
import { alarm } from "./records";

const numbered = (id: number) => alarm({ id, uid: `uid ${id}` });
const newestFirst = (count: number) =>
  Array.from({ length: count }, (_, index) => numbered(count - index));

test("a verdict leads to the next alarm before the list is fetched again, and can be undone", () => {
  const listed = newestFirst(3);
  const judged = judge(advance(EMPTY, listed), listed, numbered(3), "true_alarm");
  expect([judged.current?.id, leftIn(judged, listed).length]).toEqual([2, 2]);
  const undone = takeBack(judged);
  expect([undone.current?.id, leftIn(undone, listed).length, undone.given]).toEqual([3, 3, []]);
  expect(takeBack(undone)).toBe(undone);
});

test("a skipped alarm is still left, but does not come round again by itself", () => {
  const listed = newestFirst(2);
  const skipped = skip(advance(EMPTY, listed), listed, numbered(2));
  const finished = judge(skipped, listed, numbered(1), "false_alarm");
  expect([finished.current, leftIn(finished, listed)]).toEqual([null, [numbered(2)]]);
});

test("an alarm that comes meanwhile waits until the older ones are done", () => {
  const later = newestFirst(3);
  const first = judge(advance(EMPTY, newestFirst(2)), later, numbered(2), "true_alarm");
  expect(first.current?.id).toBe(1);
  expect(judge(first, later, numbered(1), "true_alarm").current?.id).toBe(3);
});

test.each([0, 0.5, 0.999])("a nurse who meets a colleague goes on far from her (%d)", (chance) => {
  const listed = newestFirst(31);
  const { current, given } = giveWay(advance(EMPTY, listed), listed, numbered(31), chance);
  expect(current?.id).toBeLessThanOrEqual(20);
  expect(current?.id).toBeGreaterThan(10);
  expect(given).toEqual([]);
  expect(giveWay(EMPTY, newestFirst(1), numbered(1), chance).current).toBeNull();
});
