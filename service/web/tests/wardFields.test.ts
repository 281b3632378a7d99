import { expect, test } from "vitest";
import type { AuditEntry, Ward } from "../src/api/types";
import { subjectOf } from "../src/setup/auditWords";
import { changesIn, fieldsOf, shiftsIn } from "../src/setup/wardFields";
import { overlay } from "../src/ui/draft";

test("shifts are read as people write them", () => {
  expect(shiftsIn(" 22.30; 7,15:00 07:00")).toEqual(["07:00", "15:00", "22:30"]);
});

test.each(["", "24:00", "7:60", "7pm", "1 2 3 4 5 6 7"])("%j is refused as shifts", (text) => {
  expect(() => shiftsIn(text)).toThrow(expect.objectContaining({ field: "shifts" }));
});

test("only what was changed is sent, and never the mode", () => {
  const ward = { mode: "shadow", time_zone: "UTC", shifts: ["07:00"], scale: "NRS", blind: true };
  const edits = { time_zone: { typed: "", over: "UTC" }, blind: { typed: "", over: "yes" } };
  const draft = overlay(fieldsOf(ward as Ward), edits);
  expect(changesIn(draft)).toEqual({ time_zone: null, blind: false });
});

test("the audit log says which ward was changed, and how", () => {
  const detail: AuditEntry["detail"] = { mode: "shadow", store_pictures: false };
  expect(subjectOf({ bed: null, ward: "east", detail } as AuditEntry)).toBe(
    "Ward east · shadow mode · no pictures stored",
  );
});
