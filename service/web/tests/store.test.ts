import { expect, test } from "vitest";
import { initial, type Live, reduce, serverNow, wardsOf } from "../src/live/store";
import { alarm, bed, heard, iso, NOW, station, tick } from "./records";

/** A message, sent at one second of the server's clock and read at one of the device's. */
const hear = (live: Live, sent: number, read: number) =>
  reduce(live, { type: "message", station: station({ time: iso(sent) }), at: NOW + read * 1000 });

test("beds are in order of ward, then of number", () => {
  const { beds } = heard({
    beds: [
      bed({ ward: "W10", bed: "1" }),
      bed({ ward: "W2", bed: "10" }),
      bed({ ward: "W2", bed: "2" }),
      bed({ bed: "30" }),
    ],
  });
  expect(beds.map((each) => each.bed)).toEqual(["30", "2", "10", "1"]);
  expect(wardsOf(beds)).toEqual(["W2", "W10"]);
});

test("alarms are oldest first", () => {
  const alarms = [alarm({ id: 1, time: iso(-1) }), alarm({ id: 2, time: iso(-9) })];
  expect(heard({ alarms }).alarms.map((each) => each.id)).toEqual([2, 1]);
});

test("contact is lost after 3.5 s of silence, and comes back with a message", () => {
  expect(tick(heard(), 3.5).contact).toBe("live");
  const lost = tick(heard(), 3.501);
  expect(lost.contact).toBe("lost");
  expect(hear(lost, 4, 4).contact).toBe("live");
});

test("a server that never answers counts as lost", () => {
  expect(tick(initial(NOW), 3).contact).toBe("connecting");
  expect(tick(initial(NOW), 4).contact).toBe("lost");
});

test("a message that waited through a freeze is not live, but a fresh one is", () => {
  const thawed = hear(heard({ beds: [bed()] }), 1, 60);
  expect(thawed).toMatchObject({ contact: "lost", heardAt: NOW, beds: [bed()] });
  expect(hear(thawed, 60, 60).contact).toBe("live");
});

test.each([-3600, 3600])("the server's time is kept when the device's jumps by %i s", (jump) => {
  const live = hear(hear(heard(), 1, jump + 1), 2, jump + 2);
  expect(live.contact).toBe("live");
  expect(serverNow(tick(live, jump + 3))).toBe(NOW + 3000);
});

test("a clock that is put back does not keep old news fresh", () => {
  expect(tick(tick(heard(), -3600), -3596).contact).toBe("lost");
});

test("a sleep is remembered until someone has noted it", () => {
  expect(tick(heard(), 10).slept).toBeNull();
  const awake = hear(tick(heard(), 11), 12, 12);
  expect(awake.slept).toEqual({ from: NOW, until: NOW + 11_000 });
  expect(reduce(awake, { type: "sleep noted", at: NOW + 12_000 }).slept).toBeNull();
});

test("a saved bed replaces only itself, and is no sign of contact", () => {
  const saved = bed({ bed: "2", sensitivity: 2 });
  const before = heard({ beds: [bed(), bed({ bed: "2" })] });
  const after = reduce(before, { type: "bed saved", bed: saved, at: NOW + 4000 });
  expect(after).toMatchObject({ beds: [bed(), saved], contact: "lost" });
});
